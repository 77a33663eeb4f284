subdir('model')

# The clients use base/ too.
base_sources = files(
  'base/error.c', 'base/file.c', 'base/log.c', 'base/outcome.c', 'base/paths.c',
  'base/vigil.c', 'base/property.c',
)
base = declare_dependency(
  link_with: static_library('base', base_sources, c_args: strict, include_directories: includes,
    dependencies: glib, gnu_symbol_visibility: 'hidden'),
  include_directories: includes,
  dependencies: glib,
)

# vselctl reads task files with it.
schema = declare_dependency(
  link_with: static_library('schema', 'config/schema.c', c_args: strict, dependencies: [base, yaml]),
  dependencies: [base, yaml],
)

core_sources = files(
  'config/config.c', 'config/grid.c', 'config/lineup.c', 'config/profile.c', 'config/verifier.c',
  'config/stand_in.c', 'smt/printing.c', 'smt/transcript.c', 'smt/values.c', 'race/follow_up.c',
  'smt/dialogue.c', 'smt/features.c', 'smt/feeder.c', 'smt/field.c', 'smt/format.c', 'smt/info.c',
  'smt/lexer.c', 'smt/literal.c', 'smt/option.c', 'smt/script.c', 'smt/stack.c', 'smt/state.c',
  'smt/survey.c', 'smt/symbols.c', 'smt/tokens.c', 'smt/vocabulary.c', 'smt/walker.c',
  'smt/graph.c', 'smt/rewriting.c', 'smt/term_reader.c', 'smt/terms.c',
  'c/constructs.c', 'c/features.c', 'c/lexer.c',
  'c/reading.c', 'c/source.c', 'c/task.c', 'c/writer.c',
  'model/dataset.c', 'model/encoding.c', 'model/explain.c', 'model/forest.c', 'model/model.c',
  'model/model_file.c', 'model/novelty.c', 'model/plan.c', 'model/polish.c', 'model/predictor.c',
  'model/ranking.c', 'model/schedule.c', 'model/thrift.c', 'model/similar.c', 'model/vector.c',
  'model/folding.c', 'model/gnn.c', 'model/graph_bytes.c', 'model/kernels.c',
  'model/auditing.c', 'model/duel.c', 'model/policy.c', 'model/replay.c',
  'store/audits.c', 'store/course.c', 'store/disputes.c', 'store/merge.c', 'store/retention.c',
  'run/probe.c', 'run/proc.c', 'run/process.c', 'run/spawn.c', 'run/tree.c',
  'run/cgroup.c', 'run/confine_calls.c', 'run/confine_files.c', 'run/sandbox.c', 'race/workers.c',
  'run/pool.c', 'run/tenant.c', 'store/salvage.c',
  'race/asking.c', 'race/budget.c', 'race/cache.c', 'race/entrant.c', 'race/extraction.c',
  'race/judge.c', 'race/planner.c', 'race/race.c', 'race/rerun.c', 'race/session.c', 'race/standby.c',
  'race/talker.c', 'race/verification.c', 'race/verifier.c',
  'store/catalog.c', 'store/database.c', 'store/examples.c', 'store/record.c', 'store/store.c',
)
core_dependencies = [base, schema, protobuf, uv, sqlite, sodium, libm]
wide_kernels = []
if host_machine.cpu_family() == 'x86_64'
  wide_kernels = static_library('wide_kernels', 'model/kernels.c', dependencies: base,
    c_args: strict + ['-mavx2', '-DWIDE_KERNELS'], override_options: 'b_lto=false')
endif
core = declare_dependency(
  link_with: static_library('core', core_sources, model_generated, migrations, c_args: strict,
    dependencies: core_dependencies, link_with: wide_kernels),
  sources: model_generated[1],
  dependencies: core_dependencies,
)

# Only the trainer links these, and so OpenBLAS.
training_sources = files(
  'learn/broad.c', 'learn/cart.c', 'learn/learner.c', 'learn/network.c', 'learn/sapling.c',
  'learn/adam.c', 'learn/checkpoint.c', 'learn/gnn_backward.c', 'learn/gnn_training.c',
  'learn/svm.c', 'learn/trees.c', 'learn/work.c',
  'train/choose.c', 'train/classifier.c', 'train/confusion.c', 'train/evaluate.c', 'train/fit.c',
  'train/folds.c', 'train/grow.c', 'train/inputs.c', 'train/likeness.c', 'train/mapping.c',
  'train/medley.c', 'train/method.c', 'train/prune.c', 'train/rivals.c',
  'train/review.c', 'train/score.c', 'train/traffic.c', 'train/sibyl.c',
  'report/export_aslib.c', 'report/export_csv.c', 'report/export_names.c', 'report/features.c', 'report/html.c',
  'report/methods.c', 'report/plot.c', 'report/report.c', 'report/solvers.c', 'report/times.c',
)
training_dependencies = [core, openblas, csv]
training = declare_dependency(
  link_with: static_library('training', training_sources, c_args: strict,
    dependencies: training_dependencies),
  dependencies: training_dependencies,
)

server_sources = files(
  'server/admin.c', 'server/connection.c', 'server/import.c', 'server/input.c', 'server/inspect.c',
  'server/journal.c', 'server/listener.c', 'server/models.c', 'server/request.c',
  'server/roster.c', 'server/server.c', 'server/solve.c', 'server/task.c', 'server/teller.c',
  'server/trainer.c', 'server/verify.c', 'server/wire.c', 'server/wire_values.c',
  'server/auditor.c', 'server/coach.c', 'server/collection.c', 'server/conflicts.c',
  'server/helper.c', 'server/known.c', 'server/log_admin.c', 'server/model_admin.c',
  'server/status.c', 'server/vetting.c', 'server/access.c', 'server/activity.c', 'server/metrics.c',
  'server/service.c', 'server/setup.c', 'server/recovery.c',
)
server_dependencies = [core, wire, libsystemd]
server = declare_dependency(
  link_with: static_library('server', server_sources, c_args: strict,
    dependencies: server_dependencies),
  dependencies: server_dependencies,
)
server_main = files('server/main.c')
train_sources = files(
  'helpers/train.c', 'helpers/train_compare.c', 'helpers/train_export.c', 'helpers/train_model.c',
  'helpers/train_replies.c', 'helpers/train_review.c', 'helpers/train_backup.c',
  'server/wire_values.c',
)
supervise_sources = files(
  'helpers/supervise.c', 'run/cgroup.c', 'run/confine_calls.c', 'run/confine_files.c', 'run/proc.c',
  'run/stage.c', 'run/tree.c',
)
extract_sources = files(
  'helpers/extract.c', 'extract/flow.c', 'extract/loops.c', 'extract/roles.c', 'extract/shapes.c',
  'extract/tally.c', 'extract/tree.c', 'extract/types.c', 'extract/uses.c',
)
