sources = files(
  'config.c', 'constructs.c', 'schema.c', 'solver.c', 'solver_grid.c', 'solver_search.c',
  'stand_in.c', 'verifier.c',
)
needs = [base, yaml]
config = declare_dependency(
  link_with: static_library('config', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
