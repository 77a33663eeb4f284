name: cbmc
command: [cbmc, --no-standard-checks, --unwinding-assertions, --trace, --compact-trace,
          --verbosity, 4, --object-bits, 12]
version: {flags: --version, pattern: '^([0-9.]+)', at_least: '6.0'}
# Without a bound it ends only where every loop has a constant one.
shares: {"*": 1}

variants:
  - {name: cbmc-2, flags: [--unwind, 2], shares: {"*": 1}}
  - {name: cbmc-12, flags: [--unwind, 12], shares: {"*": 8}}
  - {name: cbmc-130, flags: [--unwind, 130], shares: {"*": 3}}

verifier:
  properties:
    - name: [unreach-call, assertions]
      flags: --no-built-in-assertions
    - name: no-overflow
      flags: [--no-assertions, --signed-overflow-check]
      violation: '^  arithmetic overflow on signed (?!to |type conversion)'
    - name: valid-memsafety
      flags: [--no-assertions, --pointer-check, --bounds-check, --memory-leak-check]
      violation: >-
        ^  (?:dereference failure: |array .* bound in |double free|free argument |free called
        |mem\w+ (?:source|destination) region )
    - name: termination
      flags: [--no-assertions, --no-self-loops-to-assumptions]
  flags:
    ilp32: [--arch, i386, '--32']
    lp64: '--64'
    entry: --function
    witness: [--graphml-witness, witness.graphml]
  code:
    violation: __CPROVER_assert(0, "{mark}")
    stop: __CPROVER_assume(0)
  output:
    verdict: '^VERIFICATION [A-Z]+$'
    proof: SUCCESSFUL
    refutation: FAILED
    refutation_exit: 10
    failure: '^Violated property:\n(?:  .*\n)+'
    # Its check for leaks also fires on memory that is still reachable.
    tolerated: '^  (?:unwinding assertion loop|recursion unwinding assertion|dynamically allocated memory never freed)'
    trace: '^(?:Trace for \S+|Counterexample):$'
    place: '^  file (.+?) function \S+ line (\d+)'
    bodiless: '^Violated property:\n.*\n  no body for (?:callee|function) (\S+)'
    rejection: '^.*(?:syntax error|error: ).*|^.*\n(?:PARSING|CONVERSION) ERROR'
    witness_file: witness.graphml

unsound:
  - verdicts: true
    logics: valid-memsafety
    uses: [heap_calls, "@exit @_exit @_Exit @pthread_exit"]
    why: it sees no leaks where the program calls exit
  - verdicts: [true, false]
    uses: [ilp32, misaligned_records, "@struct @union"]
    why: it aligns 8-byte members to 8 bytes under ILP32
  - verdicts: [true, false]
    uses: entry_pointers
    why: it cannot know what the entry function's pointers point to; write a caller for it
  - verdicts: [true, false]
    uses: "@asm @__asm @__asm__ @constructor @destructor @cleanup @longjmp @siglongjmp"
    why: it does not follow inline assembly, long jumps or functions that attributes call
