sources = files(
  'cache.c',
)
needs = [base, sodium]
cache = declare_dependency(
  link_with: static_library('cache', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
