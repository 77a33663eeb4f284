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
bare_echo: true
latency_ms: {start: 1, check: 0.1}
shares: {"*": 12}

by_version:
  - up_to: 2.6.5
    value_flags: --smt2-model-format
    why: its models are not in SMT-LIB's format without this, but take much longer to print with it
  - up_to: 2.7.0
    lacks: [get-assertions, get-proof, datatypes, recursive_definitions]
  - from: 2.6.3
    lacks: get-assignment
    why: it gives ??? for a formula that it did not need
  - from: 2.6.3
    lacks: get-unsat-assumptions
    why: after an echo, it garbles the names in that reply
  - from: 2.6.3
    lacks: div mod & Real
    why: it takes div and mod of reals, which others truncate first
  - from: 2.6.3
    rounds_values: true

search:
  - {name: mcsat, flags: --mcsat, logics: "QF_@(BV|LIA|LRA|IDL|RDL|UF)", lacks: [incremental, get-unsat-core]}
  - {name: bounded, flags: --mcsat-nra-bound, logics: "QF_?(UF)N@(IA|RA)"}
  - {name: nlsat, flags: --mcsat-nra-nlsat, logics: "QF_?(UF)N@(IA|RA)"}

flags:
  - {names: [-t, --timeout], effect: check-limit-s}
  - {names: [--incremental, --mcsat], effect: ignored}
  - {names: [--smt2-model-format, --bvconst-in-decimal], effect: option}
  - {names: --interactive, effect: option, option: print-success}
  - {names: [-s, --stats], effect: option, option: stats}
  - {names: [-V, --version], effect: version}
  - {names: [-h, --mcsat-help, --ef-help], effect: help}
  - {names: [--dimacs, --trace], effect: refused}
  - effect: ignored-value
    names: [-v, --verbosity, -n, --nthreads, --delegate, --mbqi-*, --ematch-*,
            "--mcsat-@(rand-dec-*|*-bound-m*|bv-var-size)"]

replies:
  - bits: binary
    arrays: own
    elements: qualified-in-models
    fraction: (/ {1} {2})
    negative_fraction: (/ (- {1}) {2})
    assignment: "({1}\n {2})"
  - {up_to: 2.6.5, model: "(model\n  {1}\n  {2})"}
  - up_to: 2.6.5
    unless: smt2-model-format
    without_flag: --smt2-model-format
    whole_real: "{1}"
    model: "{1}\n{2}"
    definition: (= {1} {4})
  - {when: bvconst-in-decimal, bits: decimal}

options:
  tuning: random-seed
  prints: {model: dump-models, statistics: stats}
  ignored: [smt2-model-format, bvconst-in-decimal]

unsound:
  - up_to: 2.6.4
    verdicts: [sat, unsat]
    uses: [nonlinear_products nonlinear_quotients, Int, Real]
    why: its MCSAT engine mishandles integers mixed with reals
