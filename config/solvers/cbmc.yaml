name: cbmc
good_for: finding bugs in C quickly, and proofs where loops are bounded
get: run vsel-get-solvers
command: [cbmc, --no-standard-checks, --unwinding-assertions, --trace, --compact-trace,
          --verbosity, 4, --object-bits, 12]
version: {flags: --version, pattern: '^([0-9.]+)', at_least: '6.0', current: 6.6.0}
# Without a bound it ends only where every loop has a constant one.
shares: {"*": 1}

variants:
  - {name: cbmc-2, flags: [--unwind, 2], logics: "!(contracts)", shares: {"*": 1}}
  - {name: cbmc-12, flags: [--unwind, 12], logics: "!(contracts)", shares: {"*": 8}}
  - {name: cbmc-130, flags: [--unwind, 130], logics: "!(contracts)", shares: {"*": 3}}
  - {name: cbmc-growing, flags: [--unwind, 6], shares: {"*": 3, contracts: 1}}
  - {name: cbmc-z3, flags: [--z3], logics: contracts, shares: {"*": 6}}
  - {name: cbmc-bitwuzla, flags: [--bitwuzla], logics: contracts, shares: {"*": 6}}
  - {name: cbmc-cadical, flags: [--external-sat-solver, cadical], logics: contracts, shares: {"*": 6}}
  - {name: cbmc-cvc5, flags: [--cvc5], logics: contracts, shares: {"*": 0}}

search:
  - {name: unwind1, group: bound, flags: [--unwind, 1]}
  - {name: unwind5, group: bound, flags: [--unwind, 5]}
  - {name: unwind30, group: bound, flags: [--unwind, 30]}
  - {name: unwind60, group: bound, flags: [--unwind, 60]}
  - {name: unwind1030, group: bound, flags: [--unwind, 1030]}
  - {name: cadical, group: back end, flags: [--external-sat-solver, cadical]}
  - {name: z3, group: back end, flags: --z3}
  - {name: bitwuzla, group: back end, flags: --bitwuzla}
  - {name: cvc5, group: back end, flags: --cvc5}
  - {name: slice, flags: --slice-formula}
  - {name: whole-arrays, flags: --no-array-field-sensitivity}

verifier:
  properties:
    - name: [unreach-call, assertions, no-undefined-behaviour]
      flags: --no-built-in-assertions
      strict_flags: [--pointer-check, --bounds-check, --div-by-zero-check, --signed-overflow-check,
                     --undefined-shift-check]
      undefined: &undefined >-
        ^  (?:result of signed mod is not|arithmetic overflow on signed (?!to |type
        conversion|.*\n  !overflow\(".", (?:signed )?(?:char|short))|division by zero|shift (?:distance|operand
        is neg)|dereference failure: |array .* bound in |double free|free argument |free called
        |mem\w+ (?:source |destination )?region |argument to \w+ must not be)
    - name: contracts
      flags: [--pointer-check, --bounds-check, --div-by-zero-check, --signed-overflow-check,
              --undefined-shift-check, --pointer-primitive-check, --slice-formula]
      violation: >-
        ^  Check (?:(?:ensures|requires) clause|that .* is (?:assignable|freeable|allowed|included)|(?:invariant|variant) )
      undefined: *undefined
    - name: no-overflow
      flags: [--no-assertions, --signed-overflow-check]
      # It does not promote a char or a short in ++ and --.
      violation: >-
        ^  (?:result of signed mod is not|arithmetic overflow on signed (?!to |type
        conversion|.*\n  !overflow\(".", (?:signed )?(?:char|short)))
    - name: valid-memsafety
      flags: [--no-assertions, --pointer-check, --bounds-check, --memory-leak-check,
              --no-self-loops-to-assumptions]
      violation: &access >-
        ^  (?:dereference failure: |array .* bound in |double free|free argument |free called
        |mem\w+ (?:source |destination )?region )
    - name: valid-access
      flags: [--pointer-check, --bounds-check]
      violation: *access
    - name: termination
      flags: [--no-assertions, --no-self-loops-to-assumptions]
  flags:
    ilp32: [--arch, i386, '--32']
    lp64: '--64'
    arm32: [--arch, arm, --unsigned-char] # --32 would give it the long double of x86
    arm64: [--arch, arm64, '--64', --unsigned-char]
    unwind: --unwind
    entry: --function
    witness: [--graphml-witness, witness.graphml]
  growing: cbmc-growing
  contracts:
    link: [goto-cc, --function, "{entry}", --object-bits, 12, -o, linked.goto]
    instrument: [goto-instrument, linked.goto, checked.goto, --dfcc, "{entry}"]
    loops: --apply-loop-contracts
    enforce: --enforce-contract
    assume: --replace-call-with-contract
    file: checked.goto
  code:
    violation: __CPROVER_assert(0, "{mark}")
    stop: __CPROVER_assume(0)
    per_thread: __thread
  output:
    verdict: '^VERIFICATION [A-Z]+$'
    proof: SUCCESSFUL
    refutation: FAILED
    refutation_exit: 10
    failure: '^Violated property:\n(?:  .*\n)+'
    # These spoil a proof, but do not hide a violation. Its check for leaks also fires on memory
    # that is still reachable.
    tolerated: >-
      ^  (?:dynamically allocated memory never freed|arithmetic overflow on|division by zero|shift
      |dereference failure: |array .* bound in |pointer (?:relation|invalid|outside)|same object|dead
      object|deallocated dynamic|ptr NULL or writable)
    bound: '^  (?:unwinding assertion loop|recursion unwinding assertion)'
    input: '^  \d+: __vsel_value_(\d+)=(.*)'
    trace: '^(?:Trace for \S+|Counterexample):$'
    place: '^  file (.+?) function \S+ line (\d+)'
    lines: '(?|^  file (\S+) function \S+ line (\d+)|^\S+ (\S+):(\d+) |^  ()(\d+): )'
    bodiless: '^Violated property:\n.*\n  no body for (?:callee|function) (\S+)'
    rejection: >-
      ^.*(?:syntax error|error: |concurrency is unsound).*|^.*\n(?:PARSING|CONVERSION) ERROR
    witness_file: witness.graphml

# A rule without `from` states a limit of the method. One without `up_to` has no known fix.
unsound:
  - from: '6.0'
    verdicts: true
    logics: valid-memsafety
    uses: [allocations, exit() _exit() _Exit() pthread_exit() abort()]
    why: it sees no leaks where the program calls exit or abort
  - from: '6.0'
    verdicts: [true, false]
    uses: [x86, ilp32, misaligned_records, "@struct @union"]
    why: it aligns 8-byte members to 8 bytes under ILP32
  - verdicts: [true, false]
    uses: entry_pointers
    why: it cannot know what the entry function's pointers point to; write a caller for it
  - from: '6.0'
    verdicts: [true, false]
    uses: inline_assembly attribute_calls aliases longjmp() _longjmp() siglongjmp()
    why: it does not follow inline assembly, aliases, long jumps or functions that attributes call
  - from: '6.0'
    verdicts: false
    uses: main_pointers
    why: it lets the strings of argv be invalid
  - from: '6.0'
    verdicts: false
    uses: checks_overflow
    says: '^Violated property:\n.* function __(?:atomic|sync)_'
    why: atomic arithmetic wraps around
  - from: '6.0'
    verdicts: false
    uses: [checks_overflow, atomic_updates]
    why: it does not let ++ and += wrap around on an _Atomic object
  - from: '6.0'
    verdicts: false
    uses: [atomics, thread_starts]
    why: it takes _Atomic variables to be plain ones
  - verdicts: true
    uses: [atomics, thread_starts, "@memory_order"]
    why: it does not reorder the relaxed operations of <stdatomic.h>
  - from: '6.0'
    verdicts: true
    logics: termination
    uses: thread_calls sem_wait()
    why: it takes a wait that never ends for the end of the program
  - from: '6.0'
    verdicts: true
    uses:
      - checks_memory
      - io_buffers
      - >-
        printf() fprintf() dprintf() vprintf() vfprintf() snprintf() vsnprintf() scanf() fscanf() sscanf()
        puts() fputs() fwrite() write() open() fopen() fdopen() perror() getenv() unlink() getopt*()
        vscanf() vfscanf() vsscanf() vdprintf() syslog()
    why: it does not check the buffers that input and output functions are given
  - from: '6.0'
    verdicts: false
    says: ' pthread_join\([^,\n]*, (?!.*NULL)'
    why: its pthread_join does not store the thread's result
  - from: '6.0'
    verdicts: false
    uses: sscanf() snprintf() vsnprintf()
    why: it lets sscanf and snprintf write anything
  - from: '6.0'
    verdicts: false
    uses: sin() sinf() sinl() cos() cosf() cosl()
    why: it lets sin and cos give any value from -1 to 1
  - from: '6.0'
    verdicts: [true, false]
    uses: >-
      exp() expf() expl() log() logf() logl() log2() log2f() log2l() log10() log10f() log10l() pow() powf() powl()
      fmod() fmodf() fmodl() remainder() remainderf() remainderl()
    why: it only approximates powers, logarithms and remainders
  - from: '6.0'
    verdicts: [true, false]
    uses: long_doubles
    why: its long double is not the 80 bits of x86
  - from: '6.0'
    verdicts: [true, false]
    uses: [printed_counts, printf() fprintf() dprintf()]
    why: its printf stores nothing for %n
  - from: '6.0'
    up_to: 6.8.99
    verdicts: [true, false]
    uses: fma() fmaf() fmal()
    why: its fma rounds twice
  - from: '6.0'
    verdicts: [true, false]
    uses: index_ranges
    why: it initialises only the first element of a range
  - from: '6.0'
    verdicts: [true, false]
    uses: generic_selections
    why: its _Generic confuses types of the same width
  - from: '6.0'
    verdicts: [true, false]
    uses: enum_arithmetic
    why: it takes every enum to be signed
  - from: '6.0'
    verdicts: false
    uses: checks_overflow
    says: '^  !overflow\("-", [^,]*\*'
    why: it takes a negative difference of pointers for an overflow
  - from: '6.0'
    verdicts: true
    uses:
      - checks_memory
      - writable_constants
      - pointer_writes library_pointer_calls indirect_calls mem*() str*() bzero()
    why: it lets a program write to string literals and const objects
  - verdicts: true
    uses: [checks_memory, checks_overflow, truncating_updates]
    why: it does not check that the result of n *= 1.5 and the like fits into n
  - from: '6.0'
    verdicts: [true, false]
    uses: [arm, odd_characters]
    why: its character constants are signed on Arm too
  - from: '6.0'
    verdicts: true
    uses: [applied_contracts, static_locals]
    why: it takes a loop or a call with a contract to leave static local variables unchanged
  - from: '6.0'
    verdicts: true
    logics: contracts
    uses: partly_const_globals
    why: it takes a global variable with a const member to have its initial value throughout
  - from: '6.0'
    verdicts: true
    logics: contracts
    uses: bit_fields
    why: it lets a function that may assign a bit-field change the fields beside it
  - from: '6.0'
    verdicts: false
    uses: mixed_loops
    says: '^  Check that (?!\*|\w+->).* is assignable$'
    why: beside loop contracts, it lets no other loop assign a local variable; give every loop a contract
  - from: '6.0'
    verdicts: false
    says: '^  file <builtin-library-.*\n  Check that \w+ is assignable$'
    why: its models of the C library assign variables that no contract can name
  - from: '6.0'
    verdicts: [true, false]
    says: 'warning: ignoring '
    why: its SAT back end drops a quantifier whose bounds are not constant
