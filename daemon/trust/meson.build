sources = files(
  'decide.c', 'eligibility.c', 'quarantine.c',
)
needs = [config, sodium]
trust = declare_dependency(
  link_with: static_library('trust', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
