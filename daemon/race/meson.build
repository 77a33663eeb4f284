sources = files(
  'attempt.c', 'eviction.c', 'offload.c', 'offload_faults.c', 'race.c', 'result.c',
)
needs = [schedule, trust, fleet]
race = declare_dependency(
  link_with: static_library('race', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
