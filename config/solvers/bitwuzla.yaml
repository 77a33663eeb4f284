name: bitwuzla
good_for: bit-vectors, arrays and floats
get: run vsel-get-solvers
command: bitwuzla
version: {flags: --version, pattern: '^([0-9]+\.[0-9]+\.[0-9]+)', at_least: 0.7.0, current: 0.8.0}
errors: {line: '\[error\] <stdin>:([0-9]+):[0-9]+: ', warning: '^\[bzla\] warning: '}
logics: ["?(QF_)?(A)?(UF)@(BV|FP|BVFP)", "QF_?(A)?(UF)?(BV)FPLRA"]
infer_logic: true
latency_ms: {start: 2, check: 0.5}
shares: {"*": 4, "QF_*": 12, "*FP*": 16}

by_version:
  - up_to: 0.7.0
    flags: --pp-normalize=false
    why: its normalisation of arithmetic can give a wrong unsat
  - up_to: 0.9.1
    lacks: [get-info, get-option, get-assertions, get-assignment, get-proof, datatypes,
            recursive_definitions]
  - up_to: 0.8.2
    lacks: define-const

search:
  - {name: prop, group: engine, flags: [--bv-solver, prop], logics: "QF_*", only: sat}
  - {name: preprop, group: engine, flags: [--bv-solver, preprop], logics: "QF_*"}
  - {name: concrete, group: abstraction, flags: --abstraction=false, from: 0.8.0}
  - {name: abstract8, group: abstraction, flags: [--abstraction-bv-size, 8], from: 0.8.0}
  - {name: abstract32, group: abstraction, flags: [--abstraction-bv-size, 32], from: 0.8.0}
  - {name: light, flags: [--rewrite-level, 1]}
  - {name: no-subst, flags: --pp-variable-subst=false}
  - {name: seed1, flags: [--seed, 1]}

commands:
  query: [get-interpolant, get-interpolants]

flags:
  - {names: [-t, --time-limit], effect: limit-ms}
  - {names: [-T, --time-limit-per], effect: check-limit-ms}
  # As Kind 2 passes it, and as early versions read it.
  - {names: --time, effect: limit-s}
  - {names: [-M, --memory-limit], effect: memory-mib}
  - {names: --lang, effect: language}
  - {names: -m, effect: option, option: produce-models}
  - {names: -s, effect: option-value, option: seed}
  - {names: -V, effect: version}
  - {names: -h, effect: help}
  - {names: [-v, -l], effect: ignored}
  - effect: ignored-value
    names: [--verbosity, --log-level, -j, --nthreads, -S, --sat-solver, -rwl, --dbg-*]
  - effect: refused
    names: [-c, --copyright, -p, --print-formula, --print-unsat-core, -P, --parse-only, --pp-only,
            --write-aiger, --write-cnf]
  - effect: option-value
    names: [--seed, --bv-solver, --bv-output-format, --rewrite-level, --prop-nprops, --prop-nupdates,
            --prop-path-sel, --prop-prob-*, "--abstraction-@(bv-size|value-limit|assert-refs)"]

replies:
  - bits: binary
    floats: bits
    rounding: short
    values: "(\n  {1}\n  {2}\n)"
  - {when: bv-output-format=10, bits: decimal}
  - {when: bv-output-format=16, bits: hex}

options:
  accepts_any: true
  limit_ms: [time-limit, time-limit-per]
  prints: {model: print-model}
  tuning: [seed, rewrite-level, abstraction*]
  # Up to 0.8.2, bv-solver can give a wrong sat after a pop; pp-normalize would undo a cure.
  ignored: [write-aiger, write-cnf, bv-output-format, bv-solver, pp-normalize]

unsound:
  - up_to: 0.9.0
    verdicts: unsat
    uses: fp.min fp.max
    why: it over-constrains the minimum and maximum of zeros of opposite sign
  - up_to: 0.9.1
    verdicts: unsat
    uses: [fp.to_ubv, fp.to_sbv]
    why: it gives fp.to_ubv and fp.to_sbv the same unspecified value
  - up_to: 0.8.1
    verdicts: sat
    uses: forall exists
    why: it can instantiate quantifiers with wrong model values
  - from: 0.8.0
    up_to: 0.9.1
    verdicts: unsat
    uses: bvshl
    cure: --pp-normalize=false
    why: it factors a sum of shifts wrongly
  - from: 0.7.0
    verdicts: [sat, unsat]
    uses: [odd-float-format, fp.roundToIntegral fp.sqrt to_fp]
    library: symfpu
    why: a build that takes unusual float formats computes them with the library that cvc5 errs with
