name: bitwuzla
good_for: bit-vectors, arrays and floats
get: run vsel-get-solvers
# Version 0.7.0 can answer unsat wrongly in plain QF_BV unless normalisation is off.
command: [bitwuzla, --pp-normalize=false]
version: {flags: --version, pattern: '^([0-9]+\.[0-9]+\.[0-9]+)', at_least: 0.7.0, current: 0.8.0}
errors: {line: '\[error\] <stdin>:([0-9]+):[0-9]+: '}
logics: ["?(QF_)?(A)?(UF)@(BV|FP|BVFP)", "QF_?(A)?(UF)?(BV)FPLRA"]
infer_logic: true
latency_ms: {start: 2, check: 0.5}
lacks: [get-info, get-option, get-assertions, get-assignment, get-proof, define-const, datatypes,
        recursive_definitions]
shares: {"*": 4, "QF_*": 12, "*FP*": 16}

options:
  accepts_any: true
  limit_ms: [time-limit, time-limit-per]
  ignored: [write-aiger, write-cnf]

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
