# A user's own verifier, with every key that a verifier's profile has in this release.
# The flags are behaviours of scripted_verifier.py. The first that applies is taken.
name: checker
command: [./checker, 'broken|x \+ 1 == 0?false']
version: {flags: --version, pattern: 'version ([0-9.]+)'}
shares: {"*": 4}

variants:
  - name: checker-loops
    flags: 'while?true'
    shares: {"*": 1}

verifier:
  properties:
    - {name: [assertions, unreach-call], flags: ['while?unknown', 'true']}
    - {name: no-overflow, flags: 'false', violation: overflow}
  flags: {ilp32: --32, lp64: --64, entry: --entry, witness: --witness, files: --}
  code: {prelude: "void VIOLATE(), STOP();", violation: "VIOLATE({mark})", stop: "STOP()"}
  output:
    verdict: '^verdict: .*'
    proof: 'true'
    proof_exit: 0
    doubt: '^warning'
    refutation: 'false'
    refutation_exit: 1
    failure: '^failed.*'
    tolerated: unwinding
    trace: '\A'
    place: 'at (\S+):([0-9]+)'
    bodiless: 'no body for (\w+)'
    modelled: [malloc, "__VERIFIER_*"]
    rejection: '^syntax error.*'
    witness_file: witness

unsound:
  - verdicts: "true"
    uses: "@longjmp"
    says: verdict
    why: it does not follow jumps
