subdir('model')

# The clients use base/ too.
base_sources = files(
  'base/error.c', 'base/file.c', 'base/log.c', 'base/outcome.c', 'base/paths.c',
)
base = declare_dependency(
  link_with: static_library('base', base_sources, c_args: strict, include_directories: includes,
    dependencies: glib, gnu_symbol_visibility: 'hidden'),
  include_directories: includes,
  dependencies: glib,
)

core_sources = files(
  'config/config.c', 'config/profile.c', 'config/schema.c',
  'smt/dialogue.c', 'smt/features.c', 'smt/feeder.c', 'smt/field.c', 'smt/format.c', 'smt/info.c',
  'smt/lexer.c', 'smt/literal.c', 'smt/option.c', 'smt/script.c', 'smt/stack.c', 'smt/state.c',
  'smt/survey.c', 'smt/symbols.c', 'smt/tokens.c', 'smt/vocabulary.c', 'smt/walker.c',
  'model/dataset.c', 'model/forest.c', 'model/model.c', 'model/model_file.c', 'model/novelty.c',
  'model/plan.c', 'model/polish.c', 'model/schedule.c',
  'run/probe.c', 'run/proc.c', 'run/process.c', 'run/spawn.c', 'run/tree.c',
  'race/asking.c', 'race/budget.c', 'race/cache.c', 'race/entrant.c', 'race/judge.c',
  'race/planner.c', 'race/race.c', 'race/session.c', 'race/standby.c',
  'store/catalog.c', 'store/database.c', 'store/examples.c', 'store/record.c', 'store/store.c',
  'train/evaluate.c', 'train/fit.c', 'train/folds.c', 'train/grow.c', 'train/mapping.c',
  'train/replay.c',
)
core_dependencies = [base, protobuf, uv, yaml, sqlite, sodium, libm]
core = declare_dependency(
  link_with: static_library('core', core_sources, model_generated, migrations, c_args: strict,
    dependencies: core_dependencies),
  sources: model_generated[1],
  dependencies: core_dependencies,
)

server_sources = files(
  'server/admin.c', 'server/connection.c', 'server/import.c', 'server/input.c', 'server/inspect.c',
  'server/journal.c', 'server/listener.c', 'server/main.c', 'server/models.c', 'server/request.c',
  'server/server.c', 'server/solve.c', 'server/teller.c', 'server/trainer.c', 'server/wire.c',
)
train_main = files('helpers/train.c')
supervise_sources = files('helpers/supervise.c', 'run/proc.c', 'run/tree.c')
