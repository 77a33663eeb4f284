# Clang's libFuzzer with its sanitizers, on the program's inputs. It can only answer "false". The same
# compiler runs the counterexamples of the other verifiers, so this profile decides about those too.
name: fuzzer
good_for: finding bugs and endless loops in C by running it, and confirming counterexamples
get: install clang and libclang-rt-dev
command: [clang]
version: {flags: --version, pattern: 'clang version ([0-9.]+)', at_least: '14.0'}
shares: {"*": 12}

lacks:
  - thread_starts thread_calls thrd_create() clone()
  - foreign_calls
  - too_many_steps
  - entry_pointers
  - attribute_calls
  # Its sanitizer does not let ++ and += wrap around on an _Atomic object.
  - checks_overflow & atomic_updates
  # In the sandbox, these succeed and do nothing.
  - chmod() fchmod() fchmodat() fchown() fchownat() setsid() setpgid() setpriority() nice()
  # An endless run is recognised by the program's own memory, so there must be no other state.
  - checks_termination & stateful_calls inline_assembly thread_locals

verifier:
  runs_program: true
  properties:
    - name: [unreach-call, assertions, no-undefined-behaviour, no-overflow, valid-memsafety,
             valid-access, termination]
  code:
    prelude: |
      void __vsel_violation(const char *, const char *, unsigned), __vsel_stop(void);
      void __vsel_input(unsigned, void *, __typeof__(sizeof 0), int), __vsel_step(unsigned);
      void __vsel_argument(unsigned, void *, __typeof__(sizeof 0), int);
      extern char *__vsel_arguments[];
    violation: __vsel_violation("{mark}", __builtin_FILE(), __builtin_LINE())
    stop: __vsel_stop()
