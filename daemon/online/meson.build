sources = files(
  'active_selectors.c', 'audit_budget.c', 'auditor.c', 'conflicts.c', 'core_finder.c', 'journal.c',
  'known_answers.c', 'known_run.c', 'online.c', 'owed_audits.c', 'problems.c', 'recovery.c',
  'retrainer.c', 'selftest.c', 'tune/auto_tuner.c', 'tune/search.c', 'tune/search_finalists.c',
  'tune/search_trials.c', 'tune/tuning.c', 'tune/tuning_log.c', 'tune/tuning_runs.c',
)
needs = [solve]
online = declare_dependency(
  link_with: static_library('online', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
