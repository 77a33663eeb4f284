name: yices
good_for: linear arithmetic, easy bit-vector queries and long sessions
get: install its makers' build, and put yices-smt2 on the daemon's PATH
command: yices-smt2
# Only for scripts that need it: it slows difference logic down.
incremental_flags: --incremental
version: {flags: --version, pattern: 'Yices ([0-9.]+)', at_least: 2.6.3, current: 2.6.5}
errors: {line: 'at line ([0-9]+), column [0-9]+: '}
# A build without MCSAT rejects the nonlinear ones at once.
logics: ["QF_@(UF|AX)", "QF_?(A)?(UF)BV?(LIA)", "QF_?(UF)[IR]DL", "QF_?(A)?(UF)L@(IA|RA|IRA)",
         "QF_?(UF)N@(IA|RA|IRA)"]
infer_logic: true
latency_ms: {start: 1, check: 0.1}
# After an echo, 2.7.0 garbles the names in its reply to get-unsat-assumptions. It gives
# arrays in a model as functions, and ??? in assignments. It takes div and mod of reals, which
# others truncate first.
lacks: [get-unsat-assumptions, get-assignment, get-assertions, get-proof, datatypes,
        recursive_definitions, get-model get-value & Array, div mod & Real]
shares: {"*": 12}

options:
  tuning: random-seed

unsound:
  - up_to: 2.6.4
    verdicts: [sat, unsat]
    uses: [nonlinear_products nonlinear_quotients, Int, Real]
    why: its MCSAT engine mishandles integers mixed with reals
  - up_to: 2.6.5
    verdicts: sat
    cure: --smt2-model-format
    why: its models are not in SMT-LIB's format
