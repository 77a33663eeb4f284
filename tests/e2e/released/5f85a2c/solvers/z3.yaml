# This release's own profile of Z3. The user has changed the command, and a share.
name: z3
command: [./z3, needs=odd, work=0.2, unsat]
version: {flags: --version, pattern: 'Z3 version ([0-9.]+)', at_least: 4.8.7}
errors: {line: 'line ([0-9]+) column [0-9]+: '}
logics: "*"
negative_literals: true
bare_echo: true
keeps_model: true
latency_ms: {start: 13, check: 1}
shares: {"*": 4, QF_LIA: 2, QF_LRA: 1, QF_NRA: 8, QF_BV: 6, QF_UF: 8, "QF_[IR]DL": 7, QF_ALIA: 1,
         QF_S: 8, QF_SLIA: 1, "QF_*FP*": 1, "?(A)BV": 1, ALIA: 1}

variants:
  - name: z3-smt
    flags: [tactic.default_tactic=smt, smt.arith.nl.delay=10]
    logics: [QF_LIA, QF_NIA, QF_NRA, QF_BV, ABV, ALIA]
    shares: {QF_LIA: 8, QF_NIA: 5, ABV: 2}
  - name: z3-simplex
    flags: smt.arith.solver=2
    logics: [QF_LIA, QF_LRA, QF_ALIA, QF_S, QF_SLIA]
    shares: {"*": 2, QF_LRA: 5, QF_ALIA: 5, QF_SLIA: 3}
  - name: z3-nlsat
    flags: tactic.default_tactic=qfnra-nlsat
    logics: QF_NIA
    lacks: incremental
    shares: {"*": 2}

commands:
  state: [minimize, maximize, assert-soft, assert-not, declare-rel, declare-var, rule, declare-map,
          declare-tactic]
  check: [check-sat-using, query]
  query: [eval, labels, get-objectives, simplify, apply, get-consequences, get-interpolant, display]

options:
  outlive_reset: true
  limit_ms: [timeout, soft_timeout]
  tuning: [smt.*, sat.*, nlsat.*, sls.*, pi.*, nnf.*, tactic.*,
           solver.*, combined_solver.*, algebraic.*, rcf.*, ackermannization.*, auto_config,
           model_compress, type_check, well_sorted_check, proof, unsat_core,
           warning, memory_*, rlimit, reproducible_resource_limit, random_seed]
  # Those that set the format of replies are here too: a tool that sets them expects Z3's.
  meaning: [rewriter.*, pp.*, model.*, model_evaluator.*,
            parser.*, fp.*, fixedpoint.*, opt.*, unicode, encoding, int_real_coercions,
            numeral_as_real, smt.array.extensional, smt.array.weak, smt.bv.enable_int2bv,
            smt.arith.ignore_int, tactic.default_tactic]
  # These write files, add to the replies, take more cores, or would undo a cure below.
  ignored: ["*file*", "*dump*", "*trace*", "*_log", "*.log_*", "*.out", "*profile*", sat.dimacs.*,
            sat.drat.*, opt.solution_prefix, fp.print_*, fp.spacer.print_*, stats, verbose,
            smtlib2_compliant, error_behavior, print_warning, parallel.*, "*threads",
            model, model_validate]

unsound:
  - up_to: 4.15.4
    verdicts: sat
    uses:
      - FloatingPoint Float16 Float32 Float64 Float128 to_fp to_fp_unsigned fp.div
      - functions Array datatypes odd-float-format
    cure: model_validate=true
    why: it tells two NaNs apart as arguments, indices or fields, and errs in unusual formats
  - up_to: 4.15.4
    verdicts: sat
    uses:
      - FloatingPoint Float16 Float32 Float64 Float128 to_fp to_fp_unsigned fp.div
      - functions Array datatypes odd-float-format
      - forall exists fp.min fp.max fp.to_ubv fp.to_sbv
    why: its models with floats can be wrong, and it cannot validate these
  - up_to: 4.8.13
    verdicts: sat
    uses: [forall exists, fp.min fp.max fp.to_ubv fp.to_sbv]
    why: it mishandles partly specified float operators under a quantifier
  - up_to: 4.16.0
    verdicts: unsat
    uses: [to_fp, Real to_real fp.to_real ite, Real to_real fp.to_real decimals numerals]
    why: it rounds a real that is not a literal wrongly to a float
  - up_to: 4.15.4
    verdicts: unsat
    uses: [odd-float-format, to_fp to_fp_unsigned fp.div]
    why: it converts and divides wrongly in unusual float formats
  - up_to: 4.15.4
    verdicts: sat
    uses: [small-const-arrays, store]
    why: it equates stores over different constant arrays that have few indices
  - up_to: 4.13.4
    verdicts: unsat
    logics: QF_NRA
    uses: nonlinear_quotients
    why: it can miss a solution where reals are divided by unknowns
  - up_to: 4.12.2
    verdicts: sat
    logics: NRA
    uses: nonlinear_quotients
    why: it mishandles division by unknowns under a quantifier
