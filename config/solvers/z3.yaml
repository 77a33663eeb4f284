name: z3
good_for: every logic, and the scripts of Dafny, Verus and F*
get: run vsel-get-solvers
command: [z3, -in]
version: {flags: --version, pattern: 'Z3 version ([0-9.]+)', at_least: 4.8.7, current: 5.0.0}
errors: {line: 'line ([0-9]+) column [0-9]+: '}
logics: "*"
negative_literals: true
bare_echo: true
keeps_model: true
latency_ms: {start: 13, check: 1}
shares: {"*": 4, QF_LIA: 1, QF_LRA: 1, QF_NRA: 8, QF_BV: 6, QF_UF: 8, "QF_[IR]DL": 7, QF_ALIA: 1,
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
  - name: z3-pruned
    prune: 3
    logics: "!(QF_*|HORN)"
    shares: {"*": 2}
  - name: z3-pruned-deep
    prune: 254
    logics: "!(QF_*|HORN)"
    shares: {"*": 2}

search:
  - {name: seed1, group: seed, in_dialect: true, flags: [smt.random_seed=1, sat.random_seed=1, nlsat.seed=1]}
  - {name: seed2, group: seed, in_dialect: true, flags: [smt.random_seed=2, sat.random_seed=2, nlsat.seed=2]}
  - {name: seed3, group: seed, in_dialect: true, flags: [smt.random_seed=3, sat.random_seed=3, nlsat.seed=3]}
  - {name: prune1, group: pruning, in_dialect: true, prune: 1, logics: "!(QF_*|HORN)"}
  - {name: prune2, group: pruning, in_dialect: true, prune: 2, logics: "!(QF_*|HORN)"}
  - {name: prune3, group: pruning, in_dialect: true, prune: 3, logics: "!(QF_*|HORN)"}
  - {name: prune5, group: pruning, in_dialect: true, prune: 5, logics: "!(QF_*|HORN)"}
  - {name: prune-deep, group: pruning, in_dialect: true, prune: 254, logics: "!(QF_*|HORN)"}

  - {name: simplex, group: arithmetic, in_dialect: true, flags: smt.arith.solver=2, logics: "*@(IA|RA|DL|_S)"}
  - {name: lra, group: arithmetic, in_dialect: true, flags: smt.arith.solver=6, logics: ["*DL", "!(QF_*)"]}
  - {name: no-eqs, in_dialect: true, flags: smt.arith.propagate_eqs=false, logics: "*@(IA|RA|DL)"}
  - {name: lazy-eqs, in_dialect: true, flags: smt.arith.eager_eq_axioms=false, logics: "*@(IA|RA|DL)"}
  - {name: few-cuts, in_dialect: true, flags: smt.arith.branch_cut_ratio=100, logics: "QF_*IA"}
  - {name: no-grobner, in_dialect: true, flags: [smt.arith.nl.grobner=false, smt.arith.nl.horner=false],
     logics: "*N@(IA|RA|IRA)"}
  - {name: no-relevancy, in_dialect: true, flags: smt.relevancy=0}
  - {name: manual, in_dialect: true, flags: smt.auto_config=false}
  - {name: split3, group: splits, in_dialect: true, flags: [smt.auto_config=false, smt.case_split=3]}
  - {name: split0, group: splits, in_dialect: true, flags: [smt.auto_config=false, smt.case_split=0]}
  - {name: luby, in_dialect: true, flags: [smt.restart_strategy=2, sat.restart=luby]}
  - {name: false-first, group: phase, in_dialect: true, flags: [smt.phase_selection=0, sat.phase=always_false]}
  - {name: random-phase, group: phase, in_dialect: true, flags: [smt.phase_selection=5, sat.phase=random]}
  - {name: no-mbqi, group: quantifiers, in_dialect: true, flags: [smt.auto_config=false, smt.mbqi=false],
     logics: "!(QF_*|HORN)"}
  - {name: no-ematching, group: quantifiers, flags: smt.ematching=false, logics: "!(QF_*|HORN)"}
  - {name: eager4, group: instances, in_dialect: true, flags: smt.qi.eager_threshold=4, logics: "!(QF_*|HORN)"}
  - {name: eager40, group: instances, in_dialect: true, flags: smt.qi.eager_threshold=40, logics: "!(QF_*|HORN)"}
  - {name: int-blast, flags: [sat.smt=true, smt.bv.solver=2, tactic.default_tactic=smt], group: tactic,
     logics: "QF_BV", from: 4.13.0, lacks: [incremental, get-unsat-core, get-proof]}
  - {name: seq, flags: smt.string_solver=seq, logics: "QF_S*", from: 5.5.0}
  - {name: shuffle, group: order, flags: nlsat.shuffle_vars=true, logics: "QF_N@(IA|RA)"}
  - {name: brown, group: order, flags: nlsat.variable_ordering_strategy=1, logics: "QF_N@(IA|RA)", from: 4.13.4}
  - {name: inline, flags: nlsat.inline_vars=true, logics: "QF_N@(IA|RA)"}

  - {name: smt, group: tactic, lacks: [incremental, get-unsat-core, get-proof], flags: tactic.default_tactic=smt}
  - {name: solve-smt, group: tactic, lacks: [incremental, get-unsat-core, get-proof],
     flags: "tactic.default_tactic=(then simplify propagate-values solve-eqs elim-uncnstr simplify smt)"}
  - {name: solve-simplex, group: tactic, lacks: [incremental, get-unsat-core, get-proof], logics: "*@(IA|RA|DL)",
     flags: "tactic.default_tactic=(then simplify propagate-values solve-eqs elim-uncnstr (using-params smt :arith.solver 2))"}
  - {name: ctx-smt, group: tactic, lacks: [incremental, get-unsat-core, get-proof], logics: "QF_*",
     flags: "tactic.default_tactic=(then simplify propagate-values ctx-simplify solve-eqs smt)"}
  - {name: card, group: tactic, lacks: [incremental, get-unsat-core, get-proof], logics: "QF_@(LIA|NIA|IDL)",
     flags: "tactic.default_tactic=(then simplify propagate-values lia2card card2bv smt)"}
  - {name: nlsat, group: tactic, lacks: [incremental, get-unsat-core, get-proof], logics: "QF_N@(IA|RA)",
     flags: "tactic.default_tactic=(then simplify propagate-values solve-eqs elim-uncnstr qfnra-nlsat)"}
  - {name: bits2, group: tactic, lacks: [incremental, get-unsat-core, get-proof], logics: "QF_[LN]IA", only: sat,
     flags: "tactic.default_tactic=(then simplify (using-params nla2bv :nla2bv_bv_size 2) simplify bit-blast sat)"}
  - {name: bits4, group: tactic, lacks: [incremental, get-unsat-core, get-proof], logics: "QF_[LN]IA", only: sat,
     flags: "tactic.default_tactic=(then simplify (using-params nla2bv :nla2bv_bv_size 4) simplify bit-blast sat)"}
  - {name: bits8, group: tactic, lacks: [incremental, get-unsat-core, get-proof], logics: "QF_[LN]IA", only: sat,
     flags: "tactic.default_tactic=(then simplify (using-params nla2bv :nla2bv_bv_size 8) simplify bit-blast sat)"}
  - {name: sls, group: tactic, lacks: [incremental, get-unsat-core, get-proof], logics: "QF_@(LIA|NIA|IDL|BV|NRA|LRA)", only: sat, from: 4.14.0,
     flags: "tactic.default_tactic=(then simplify propagate-values solve-eqs sls-smt)"}
  - {name: blast, group: tactic, lacks: [incremental, get-unsat-core, get-proof], logics: QF_BV,
     flags: "tactic.default_tactic=(then simplify propagate-values solve-eqs max-bv-sharing bit-blast aig sat)"}
  - {name: qe-light, group: tactic, lacks: [incremental, get-unsat-core, get-proof], logics: "!(QF_*|HORN)",
     flags: "tactic.default_tactic=(then simplify qe-light solve-eqs smt)"}
  - {name: qe, group: tactic, lacks: [incremental, get-unsat-core, get-proof], logics: "?(A)L[IR]A",
     flags: "tactic.default_tactic=(then simplify qe smt)"}
retries: [seed1, seed2+prune3, seed3+prune-deep]

commands:
  state: [minimize, maximize, assert-soft, assert-not, declare-rel, declare-var, rule, declare-map,
          declare-tactic, declare-type-var, declare-sort-parameter, set-simplifier,
          set-initial-value, prefer, reset-preferences]
  check: [check-sat-using, query]
  query: [eval, labels, get-objectives, simplify, apply, get-consequences, get-interpolant, display,
          display-dimacs, display-tactic, get-user-tactics, help, help-tactic, help-simplifier,
          mbp, mbp-qel, mbi, qe-lite, qel, euf-project, eufi]

# It takes each with one dash or two.
flags:
  - {names: "?(-)-T", effect: limit-s}
  - {names: "?(-)-t", effect: option-value, option: timeout}
  - {names: "?(-)-memory", effect: memory-mib}
  - {names: "?(-)-file", effect: file}
  - {names: "?(-)-model", effect: option, option: last_model}
  - {names: "?(-)-st", effect: option, option: stats}
  - {names: "?(-)-@(in|smt2|nw)", effect: ignored}
  - {names: "?(-)-v", effect: ignored-value}
  - {names: [-h, "-[?]"], effect: help}
  - {names: [-dl, -dimacs, -wcnf, -opb, -lp, -log, -tptp, -p, -pd, -pm, -pmmd, -pp, -tactics,
             -simplifiers, -probes], effect: refused}

replies:
  - rounding: long
    element: "{1}!val!{2}"
    elements: bare
    definition: "(define-fun {1} {2} {3}\n    {4})"
    timeout: '"timeout"'
    incomplete: '"incomplete"'
  - {when: smtlib2_compliant, echo: quoted}

options:
  outlive_reset: true
  limit_ms: [timeout, soft_timeout]
  stops_itself: true
  prints: {success: smtlib2_compliant, model: dump_models, statistics: stats, last_model: last_model}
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
  ignored: ["*file*", "*dump*", "*trace*", "*_log", "*.log_*", "*.out", "*profile*", "*2console",
            sat.dimacs.*, sat.drat.*, solver.proof.*, opt.solution_prefix, fp.print_*,
            fp.spacer.print_*, verbose, error_behavior, print_warning, parallel.*, "*threads",
            ctrl_c, model, model_validate]

# Where a bound is 5.4.99, version 5.1.0 has the fault and 5.5.0 does not.
unsound:
  - up_to: 5.4.99
    verdicts: sat
    uses:
      - FloatingPoint Float16 Float32 Float64 Float128 to_fp to_fp_unsigned fp.div
      - functions Array datatypes odd-float-format
    cure: model_validate=true
    why: it tells two NaNs apart as arguments, indices or fields, and errs in unusual formats
  - up_to: 5.4.99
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
  - up_to: 5.4.99
    verdicts: unsat
    uses: [to_fp, Real to_real fp.to_real ite, Real to_real fp.to_real decimals numerals]
    why: it rounds a real that is not a literal wrongly to a float
  - up_to: 5.0.0
    verdicts: unsat
    uses: [odd-float-format, to_fp to_fp_unsigned fp.div]
    why: it converts and divides wrongly in unusual float formats
  - up_to: 4.16.0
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
  - from: 4.8.7
    verdicts: unsat
    uses: [small-const-arrays, store, RoundingMode odd-float-format]
    why: it takes rounding modes and small floats to be too many to store them all
  # This lets it find the models that the rule above costs. The stores go over an array whose
  # contents are unspecified. array-ext makes one without a declaration, but only in an open logic.
  - from: 4.8.7
    verdicts: unsat
    uses: [small-const-arrays, store, RoundingMode, open-logic]
    rewrite: >-
      (= ((as const (Array RoundingMode ?1)) ?2)
         (let ((v ?2)
               (any (let ((set ((as const (Array (Array RoundingMode ?1) Bool)) true)))
                      (array-ext set set))))
           (store (store (store (store (store any RNE v) RNA v) RTP v) RTN v) RTZ v)))
    why: it takes two constant arrays over rounding modes to differ, whatever is stored in them
  - up_to: 5.4.99
    verdicts: unsat
    uses: [open-const-arrays, store]
    why: it takes the declared index sort of a constant array to be infinite
  - from: 5.1.1
    verdicts: sat
    uses: [RoundingMode, datatypes]
    why: it invents a sixth rounding mode as a field
  - up_to: 4.16.0
    verdicts: unsat
    uses: fp.to_real
    why: it gives floats below one the wrong real value
  - up_to: 4.8.12
    verdicts: sat
    uses: recursive_definitions
    cure: combined_solver.ignore_solver1=true
    why: it eliminates a constant that a recursive definition still uses
  - from: 4.14.0
    up_to: 4.16.0
    verdicts: sat
    uses: recursive_definitions
    cure: combined_solver.ignore_solver1=true
    why: it eliminates a constant that a recursive definition still uses
  - up_to: 4.12.2
    verdicts: sat
    uses: minimize maximize
    cure: smt.arith.solver=2
    why: it can miss that an objective is unbounded, and gets the optimum of a product wrong
  - up_to: 4.8.14
    verdicts: sat
    uses: [minimize maximize, Real, < > not distinct ite => xor]
    why: it gives any value for an optimum that is approached but not reached
  - from: 4.14.0
    up_to: 4.16.0
    verdicts: sat
    uses: [minimize maximize, mod]
    why: it can take a remainder to be unbounded as an objective
  - up_to: 4.8.13
    verdicts: sat
    uses: [incremental, FloatingPoint Float16 Float32 Float64 Float128 to_fp to_fp_unsigned]
    cure: model_validate=true
    why: after an earlier check, its model of floats can break an assertion
