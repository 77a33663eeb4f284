sources = files(
  'audits.c', 'catalog.c', 'conflicts.c', 'database.c', 'examples.c', 'merge.c', 'record.c',
  'retention.c', 'rollout.c', 'salvage.c', 'store.c',
)
needs = [schedule, trust, sqlite, uv]
store = declare_dependency(
  link_with: static_library('store', sources, migrations, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
