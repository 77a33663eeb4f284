sources = files(
  'entries.c', 'flights.c', 'follow_up.c', 'history.c', 'model_check.c', 'pipeline.c', 'planner.c',
  'portfolio.c', 'recheck.c', 'rerun.c', 'second_solver.c', 'session.c', 'session_cache.c',
  'session_commands.c', 'smt_analysis.c', 'smt_driver.c', 'smt_eligibility.c', 'smt_lookup.c',
  'smt_opening.c', 'verify/c_command.c', 'verify/c_driver.c', 'verify/c_eligibility.c',
  'verify/c_extraction.c', 'verify/c_verification.c',
)
needs = [smt, c_tasks, selector, store, cache, race]
solve = declare_dependency(
  link_with: static_library('solve', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
