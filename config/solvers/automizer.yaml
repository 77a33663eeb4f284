# Ultimate Automizer. Written from its wrapper script, and never run.
name: automizer
untried: true
command: [Ultimate.py, --spec, property.prp, --witness-dir, .]
version: {flags: --version, pattern: '(\S+)'}
shares: {"*": 4}

verifier:
  properties:
    - name: [unreach-call, assertions]
      violation: '^FALSE$'
    - name: no-overflow
      violation: (?i)overflow
    - name: valid-memsafety
      violation: 'valid-(?:deref|free|memtrack)'
    - name: termination
      violation: TERM
    - name: no-data-race
      violation: (?i)data-race
  flags:
    ilp32: [--architecture, 32bit]
    lp64: [--architecture, 64bit]
    files: --file
  code:
    prelude: void __vsel_violation(void) {} void abort(void);
    violation: __vsel_violation()
    stop: abort()
  output:
    verdict: '^Result:\n.*'
    proof: '^TRUE$'
    refutation: '^FALSE'
    failure: '^Result:\nFALSE.*'
    witness_file: witness.graphml

unsound:
  - verdicts: [true, false]
    uses: library_pointer_calls
    why: its output does not tell which functions it has no model of
