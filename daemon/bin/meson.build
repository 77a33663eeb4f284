vseld_sources = files('vseld.c')
extract_sources = files('vsel_extract.c')
supervise_sources = files('vsel_supervise.c') + supervisor_sources
unpack_sources = files('vsel_unpack.c')
train_sources = files(
  'train/backup.c', 'train/compare.c', 'train/export.c', 'train/main.c', 'train/replies.c',
  'train/review.c', 'train/train.c', '../server/wire_values.c',
)
