# A user's own solver, with every key that an SMT solver's profile has in this release.
# The flags are behaviours of scripted_solver.py, and a later one overrides an earlier one.
name: prover
command: [./prover, "needs=(+", sat]
untried: true
incremental_flags: --incremental
version: {flags: --version, pattern: 'version ([0-9.]+)', at_least: "2.0"}
errors: {line: 'line ([0-9]+): ', first_line: 1}
logics: [QF_UF, "QF_L[IR]A", QF_NIA]
infer_logic: true
keeps_model: true
bare_echo: false
negative_literals: true
lacks: [abs, multiline-token]
shares: {"*": 10, QF_LRA: 20}
latency_ms: {start: 5, check: 1}

variants:
  - name: prover-minus
    flags: "needs=(-"
    logics: QF_LIA
    lacks: ite
    shares: {"*": 5}

grid:
  offers: --version
  logics: QF_UF
  axes:
    - name: engine
      choices: [{name: old, flags: --old, needs: version}, {name: new, flags: --new, needs: new}]
    - name: search
      choices: [{name: deep, flags: --deep}, {name: wide, flags: --wide}]
  except: "*.old.wide"

commands: {state: remember, check: check-sat-twice, query: get-hint}

options:
  tuning: prover.*
  meaning: prover.strict
  limit_ms: patience
  ignored: prover-log
  accepts_any: true
  outlive_reset: true

unsound:
  - from: "2.0"
    up_to: "2.1"
    verdicts: sat
    uses: [mod, "+ -"]
    logics: "*IA"
    solvers: prover
    why: it rounds remainders the wrong way
  - verdicts: [sat, unsat]
    uses: div
    cure: needs=div
    why: it hangs on a division
  - up_to: "1.9"
    verdicts: sat
    why: it was always wrong
