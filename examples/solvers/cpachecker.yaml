# NEVER RUN: this profile is written from CPAchecker's source and its module in BenchExec. To try it, copy it
# into the folder solvers/ beside your settings, and add cpachecker to the setting solvers_on.
name: cpachecker
untried: true
command: [cpachecker, --default, --spec, property.prp, --timelimit, '-1ns']
version: {flags: --version, pattern: 'CPAchecker ([0-9.]+)', at_least: '3.0'}
shares: {"*": 6}

verifier:
  properties:
    - name: [unreach-call, assertions]
      violation: 'unreach-call|__VERIFIER_error'
    - name: no-overflow
      violation: overflow
    - name: valid-memsafety
      violation: 'valid-(?:deref|free|memtrack)'
    - name: termination
      violation: termination
    - name: no-data-race
      violation: data-race
  flags:
    ilp32: '--32'
    lp64: '--64'
    witness: [--option, counterexample.export.graphml=witness.graphml, --option,
              counterexample.export.compressWitness=false]
  code:
    # It knows no error functions but this one and reach_error.
    error_function: __VERIFIER_error
    prelude: void __VERIFIER_error(void); void abort(void);
    violation: __VERIFIER_error()
    stop: abort()
  output:
    verdict: '^Verification result: [A-Z]+'
    proof: TRUE
    refutation: FALSE
    failure: '^Verification result: FALSE.*'
    bodiless: 'Assuming external function (\w+) to be a pure function'
    modelled: __VERIFIER_nondet_*
    rejection: '^Error: Parsing failed.*'
    witness_file: output/witness.graphml

unsound:
  - verdicts: true
    logics: assertions
    uses: checks_memory
    why: it looks for no undefined behaviour beside the assertions
