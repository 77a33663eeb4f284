# Written from CPAchecker's documentation and its module in BenchExec, and never run.
name: cpachecker
untried: true
command: [cpachecker, --default, --spec, property.prp, --timelimit, '-1']
version: {flags: --version, pattern: 'CPAchecker ([0-9.]+)', at_least: '3.0'}
shares: {"*": 6}

verifier:
  properties:
    - name: [unreach-call, assertions]
      violation: 'unreach-call|__vsel_violation'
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
    prelude: void __vsel_violation(void) {} void abort(void);
    violation: __vsel_violation()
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
