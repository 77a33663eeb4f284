sources = files(
  'ab_test.c', 'builder.c', 'dataset.c', 'lane_cutoff.c', 'local_search.c', 'placement.c', 'plan.c',
  'race_plan.c', 'replay.c', 'scenarios.c',
)
needs = [base, libm]
schedule = declare_dependency(
  link_with: static_library('schedule', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
