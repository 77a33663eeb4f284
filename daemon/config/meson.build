sources = files(
  'config.c', 'grid.c', 'schema.c', 'solver.c', 'stand_in.c', 'verifier.c',
)
needs = [base, yaml]
config = declare_dependency(
  link_with: static_library('config', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
