sources = files(
  'fake_machine.c', 'main.c', 'c/test_reach.c', 'c/test_task.c', 'c/test_verifier_output.c',
  'cache/test_cache.c', 'cache/test_canonical.c', 'client/test_flags.c', 'client/test_program.c',
  'client/test_reason.c', 'client/test_results.c', 'client/test_tables.c', 'client/test_winners.c',
  'config/test_config.c', 'exec/test_core_scheduler.c', 'online/test_audit_budget.c', 'online/test_search.c',
  'proto/test_frame.c', 'race/test_race.c', 'schedule/test_builder.c', 'schedule/test_plan.c',
  'schedule/test_placement.c',
  'selector/test_gnn.c', 'selector/test_selector.c', 'smt/test_features.c', 'smt/test_format.c',
  'smt/test_graph.c', 'smt/test_pruning.c', 'smt/test_rewrite.c', 'smt/test_script.c',
  'smt/test_unsat_core.c',
  'smt/test_solver_reader.c', 'smt/test_state.c', 'smt/test_terms.c', 'solve/test_session.c',
  'store/test_store.c', 'train/test_evaluate.c', 'train/test_learners.c', 'train/test_method.c',
  'trust/test_decide.c',
)
unit_sources = sources + smt_flags
