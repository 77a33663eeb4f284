# In order. A migration that has been released is never changed.
migration_files = files('0001-log.sql', '0002-learning.sql', '0003-flags.sql', '0004-auditor.sql',
                        '0005-saved-time.sql')

migrations = custom_target(
  input: migration_files,
  output: 'migrations.c',
  command: [find_program('embed.sh'), '@INPUT@'],
  capture: true,
)
