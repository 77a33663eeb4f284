# NEVER RUN: this profile is written from the source of Ultimate Automizer and its wrapper. To try it, copy it
# into the folder solvers/ beside your settings, and add automizer to the setting solvers_on.
name: automizer
untried: true
command: [Ultimate.py, --spec, property.prp, --witness-dir, ., --data, .]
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
    # It knows no error functions but this one and reach_error.
    error_function: __VERIFIER_error
    prelude: void __VERIFIER_error(void); void abort(void);
    violation: __VERIFIER_error()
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
  - verdicts: true
    logics: assertions
    uses: checks_memory
    why: it looks for no undefined behaviour beside the assertions
