name: z3
command: [z3, -in]
version: {flags: --version, pattern: 'Z3 version ([0-9.]+)', at_least: 4.8.7}
errors: {line: 'line ([0-9]+) column [0-9]+: '}
logics: "*"
shares: {"*": 4}

commands:
  state: [minimize, maximize, assert-soft, assert-not, declare-rel, declare-var, rule, declare-map,
          declare-tactic]
  check: [check-sat-using, query]
  query: [eval, labels, get-objectives, simplify, apply, get-consequences, get-interpolant, display]

options:
  limit_ms: [timeout, soft_timeout]
  tuning: [smt.*, sat.*, nlsat.*, sls.*, pi.*, nnf.*, pp.*, model.*, model_evaluator.*, tactic.*,
           solver.*, combined_solver.*, algebraic.*, rcf.*, ackermannization.*, auto_config, model,
           model_compress, model_validate, type_check, well_sorted_check, proof, unsat_core,
           warning, memory_*, rlimit, reproducible_resource_limit, random_seed,
           rewriter.enable_der, rewriter.sort_disjunctions]
  meaning: [rewriter.*, parser.*, fp.*, fixedpoint.*, opt.*, unicode, encoding, int_real_coercions,
            numeral_as_real, smt.array.extensional, smt.array.weak, smt.bv.enable_int2bv,
            smt.arith.ignore_int, tactic.default_tactic]
  # These write files, add to the replies, or take more cores.
  ignored: ["*file*", "*dump*", "*trace*", "*_log", "*.log_*", "*.out", "*profile*", sat.dimacs.*,
            sat.drat.*, opt.solution_prefix, fp.print_*, fp.spacer.print_*, stats, verbose,
            smtlib2_compliant, error_behavior, print_warning, parallel.*, "*threads"]
