name: esbmc
good_for: proofs and bugs in C with unbounded loops, leaks and data races
get: run vsel-get-solvers
command: [esbmc, --quiet, --no-align-check, --no-vla-size-check, --force-malloc-success]
version: {flags: --version, pattern: 'ESBMC version ([0-9.]+)', at_least: '7.7', current: 7.7.0}
shares: {"*": 1, termination: 6}

by_version:
  - {up_to: 7.7.99, lacks: checks_termination, why: --termination crashes on a loop}

variants:
  - name: esbmc-kind
    flags: [--k-induction, --unlimited-k-steps]
    logics: "!(termination)"
    shares: {"*": 6, no-data-race: 0}
  - name: esbmc-incr
    flags: [--incremental-bmc, --unlimited-k-steps]
    logics: "!(termination)"
    shares: {"*": 0, no-data-race: 6}
  - name: esbmc-leap
    flags: [--incremental-bmc, --k-step, 16, --unlimited-k-steps]
    logics: "!(termination)"
    shares: {"*": 2}

search:
  - {name: kind, group: strategy, flags: [--k-induction, --unlimited-k-steps], logics: "!(termination)"}
  - {name: kind4, group: strategy, flags: [--k-induction, --k-step, 4, --unlimited-k-steps], logics: "!(termination)"}
  - {name: leap4, group: strategy, flags: [--incremental-bmc, --k-step, 4, --unlimited-k-steps], logics: "!(termination)"}
  - {name: leap64, group: strategy, flags: [--incremental-bmc, --k-step, 64, --unlimited-k-steps], logics: "!(termination)"}
  - {name: falsify, group: strategy, flags: [--falsification, --unlimited-k-steps], logics: "!(termination)", only: false}

# Li's space of flags.
grid:
  logics: "!(termination)"
  offers: --list-solvers
  axes:
    - name: back end
      choices:
        - {name: boolector, flags: --boolector, needs: boolector}
        - {name: z3, flags: --z3, needs: z3}
        - {name: mathsat, flags: --mathsat, needs: mathsat}
        - {name: cvc4, flags: --cvc4, needs: cvc4}
        - {name: yices, flags: --yices, needs: yices}
        - {name: bitwuzla, flags: --bitwuzla, needs: bitwuzla}
        - {name: cvc5, flags: --cvc5, needs: cvc5}
    - name: encoding
      choices:
        - {name: ir, flags: --ir}
        - {name: floatbv, flags: --floatbv}
        - {name: fixedbv, flags: --fixedbv}
    - name: strategy
      choices:
        - {name: falsify, flags: --falsification}
        - {name: incr, flags: --incremental-bmc}
        - {name: kind, flags: --k-induction}
    - name: k
      choices:
        - {name: 25by1, flags: [--max-k-step, 25, --k-step, 1]}
        - {name: 50by1, flags: [--max-k-step, 50, --k-step, 1]}
        - {name: 100by2, flags: [--max-k-step, 100, --k-step, 2]}
        - {name: 200by4, flags: [--max-k-step, 200, --k-step, 4]}
        - {name: 400by16, flags: [--max-k-step, 400, --k-step, 16]}
        - {name: 800by32, flags: [--max-k-step, 800, --k-step, 32]}
        - {name: 1600by64, flags: [--max-k-step, 1600, --k-step, 64]}
  except: ["*.@(boolector|bitwuzla).ir.*", "*.falsify.!(50by1)"]

verifier:
  properties:
    - name: [unreach-call, assertions, no-undefined-behaviour]
      flags: [--no-div-by-zero-check, --no-pointer-check, --no-bounds-check]
      strict_flags: [--overflow-check, --ub-shift-check]
      undefined: >-
        ^  (?:arithmetic overflow on (?!floating)|division by zero|undefined behaviou?r on shift|dereference
        failure: |array bounds violated|Operand of free must have zero)
    - name: no-overflow
      flags: [--no-div-by-zero-check, --no-pointer-check, --no-bounds-check, --no-assertions,
              --overflow-check]
      violation: '^  arithmetic overflow on (?!floating)'
    - name: valid-memsafety
      flags: [--no-div-by-zero-check, --no-assertions, --memory-leak-check,
              --no-reachable-memory-leak]
      violation: &access '^  (?:dereference failure: |array bounds violated|Operand of free must have zero)'
    - name: valid-access
      flags: [--no-div-by-zero-check, --no-assertions]
      violation: *access
    - name: termination
      flags: [--no-div-by-zero-check, --no-pointer-check, --no-bounds-check, --no-assertions,
              --termination, --unlimited-k-steps]
    - name: no-data-race
      flags: [--no-div-by-zero-check, --no-pointer-check, --no-bounds-check, --no-assertions,
              --data-races-check]
      violation: '^  \S+ data race on '
  flags:
    ilp32: '--32'
    lp64: '--64'
    entry: --function
    witness: [--witness-output, witness.graphml]
  code:
    violation: __ESBMC_assert(0, "{mark}")
    stop: __ESBMC_assume(0)
  output:
    verdict: '^VERIFICATION [A-Z]+$'
    proof: SUCCESSFUL
    refutation: FAILED
    refutation_exit: 1
    failure: '^Violated property:\n(?:  .*\n)+'
    trace: '^\[Counterexample\]$'
    place: '^  file (.+?) line (\d+)'
    lines: '\bfile (\S+) line (\d+)'
    input: '^  __vsel_value_(\d+) = (.*)'
    bodiless: '^WARNING: no body for function (\S+)'
    rejection: '^\S.*: error: .*|^ERROR: (?:PARSING|CONVERSION) ERROR'
    witness_file: witness.graphml

# A rule without `from` states a limit of the method. One without `up_to` has no known fix.
unsound:
  - solvers: "*.ir.*"
    verdicts: [true, false]
    why: --ir computes with unbounded integers and reals
  - solvers: "*.fixedbv.*"
    verdicts: [true, false]
    uses: float_operations
    why: --fixedbv does not round as IEEE 754 does
  - from: '7.7'
    verdicts: true
    says: '^Solution found by the inductive step'
    uses: pointer_writes indirect_calls library_pointer_calls heap_calls gotos
    why: its inductive step misses what pointers, library calls and gotos change in a loop
  - from: '7.7'
    verdicts: true
    logics: termination
    uses: idle_loops
    why: it drops a loop that changes nothing
  - from: '7.7'
    verdicts: false
    uses: [thread_locals, thread_starts]
    why: it takes thread-local variables to be shared
  - verdicts: [true, false]
    uses: entry_pointers
    why: it cannot know what the entry function's pointers point to; write a caller for it
  - from: '7.7'
    verdicts: [true, false]
    uses: inline_assembly attribute_calls aliases longjmp() _longjmp() siglongjmp()
    why: it does not follow inline assembly, aliases, long jumps or functions that attributes call
  - from: '7.7'
    verdicts: false
    uses: main_pointers
    why: it lets the strings of argv be invalid
  - from: '7.7'
    verdicts: false
    uses: checks_overflow
    says: '^Violated property:\n.* function __(?:atomic|sync)_'
    why: atomic arithmetic wraps around
  - from: '7.7'
    verdicts: false
    uses: [checks_overflow, atomic_updates]
    why: it does not let ++ and += wrap around on an _Atomic object
  - from: '7.7'
    verdicts: false
    uses: [atomics, thread_starts]
    why: it takes _Atomic variables to be plain ones
  - verdicts: true
    uses: [atomics, thread_starts, "@memory_order"]
    why: it does not reorder the relaxed operations of <stdatomic.h>
  - from: '7.7'
    verdicts: true
    logics: termination
    uses: thread_calls sem_wait()
    why: it takes a wait that never ends for the end of the program
  - from: '7.7'
    verdicts: true
    logics: "!(no-data-race)"
    uses: thread_starts
    why: it switches threads neither within a statement nor at a shared local variable
  - from: '7.7'
    verdicts: true
    logics: no-data-race
    uses:
      - thread_starts
      - >-
        dereferences subscripts member_accesses memset() memcpy() memmove() strcpy() strncpy()
        __atomic_*() __sync_*()
    why: it misses races on local variables, on whole structs and with library functions
  - from: '7.7'
    verdicts: false
    uses: checks_overflow
    says: '^  (\S+) = (?:127|-128|32767|-32768) \([01 ]{8,17}\)$(?s:.*)^  !overflow\(".", \1,'
    why: it does not promote a char or a short in ++ and --
  - from: '7.7'
    verdicts: true
    uses: [checks_overflow, abs() labs() llabs() imaxabs()]
    why: it does not check abs for overflow
  - from: '7.7'
    verdicts: false
    logics: valid-memsafety
    says: ' function (?:exit|_exit|_Exit|abort)\n  dereference failure: forgotten memory'
    why: at exit or abort it takes memory that local variables point to for lost
  - from: '7.7'
    verdicts: false
    logics: valid-memsafety
    says: '^  dereference failure: forgotten memory'
    uses: calloc() atexit()
    why: it reports false leaks with calloc and atexit
  - from: '7.7'
    verdicts: [true, false]
    uses: realloc() reallocarray()
    why: its realloc fails on a null pointer, and leaves the old block valid
  - from: '7.7'
    verdicts: true
    uses: [checks_memory, alloca()]
    why: it lets memory from alloca outlive its function
  - from: '7.7'
    verdicts: true
    uses: [checks_memory, writable_constants, memset() bzero() free()]
    why: it lets memset and free change string literals and const objects
  - from: '7.7'
    verdicts: true
    uses: [checks_memory, literal_writes]
    why: it lets a program assign to an element of a string literal
  - from: '7.7'
    verdicts: true
    uses:
      - checks_memory
      - io_buffers
      - >-
        printf() fprintf() dprintf() vprintf() vfprintf() snprintf() vsnprintf() scanf() fscanf() sscanf()
        puts() fputs() fwrite() write() open() fopen() fdopen() perror() getenv() unlink() getopt*()
        vscanf() vfscanf() vsscanf() vdprintf() syslog()
    why: it does not check the buffers that input and output functions are given
  - from: '7.7'
    verdicts: [true, false]
    uses: sprintf() snprintf() vsprintf() vsnprintf()
    why: its sprintf writes nothing
  - from: '7.7'
    verdicts: [true, false]
    uses: strtol() strtof() strncmp() va_arg()
    why: it gets some results of strtol, strtof, strncmp and va_arg wrong
  - from: '7.7'
    verdicts: [true, false]
    uses: sin() cos() acos() atan() fmod() fmodf() fmodl() remainder() remainderf() remainderl()
    why: it only approximates trigonometric functions and remainders
  - from: '7.7'
    verdicts: true
    uses: fopen() open()
    why: it never lets opening a file fail
  - from: '7.7'
    verdicts: true
    uses: atexit()
    why: it runs no exit handlers when main returns
  - from: '7.7'
    verdicts: false
    uses: sscanf() getchar() getc() fgetc()
    why: it lets sscanf and getc give values that they cannot
  - from: '7.7'
    verdicts: [true, false]
    uses: long_doubles
    why: its long double is not the 80 bits of x86
  - from: '7.7'
    verdicts: [true, false]
    uses: [printed_counts, printf() fprintf() dprintf()]
    why: its printf stores nothing for %n
  - from: '7.7'
    verdicts: [true, false]
    uses: converting_updates
    why: it computes a /= b and the like in the type of a
  - from: '7.7'
    verdicts: true
    uses: [checks_overflow, widened_updates]
    why: it looks for the overflow of a += b in the type of a
  - from: '7.7'
    verdicts: false
    uses: [checks_overflow, widened_updates]
    says: '^  arithmetic overflow on '
    why: it looks for the overflow of a += b in the type of a
  - from: '7.7'
    verdicts: [true, false]
    uses: case_ranges
    why: it takes a range in a case label for its first value
  - from: '7.7'
    verdicts: [true, false]
    uses: changed_array_sizes
    why: it resizes an array when the variable that gave its size changes
  - from: '7.7'
    verdicts: [true, false]
    uses: variable_rows
    why: it gets the rows of a pointer to an array of variable length wrong
  - from: '7.7'
    verdicts: true
    uses: [checks_memory, memcmp()]
    why: its memcmp checks only the bytes up to the first difference
  - from: '7.7'
    verdicts: [true, false]
    uses: >-
      exp() expf() expl() log() logf() logl() log2() log10() log1p() expm1() pow() powf() powl()
    why: it only approximates powers and logarithms
  - verdicts: [true, false]
    uses: float_selections
    why: it gets _Float32 and the like as float and double, which _Generic tells apart
