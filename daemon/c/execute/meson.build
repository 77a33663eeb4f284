# These are linked into users' programs, so they take none of this build's instrumentation.
runtime_sources = files('inputs.c', 'main.c', 'memory.c', 'run.c', 'sanitizers.c')
runtime_args = strict + ['-fno-sanitize=all', '-fno-lto', '-fno-builtin', '-U_FORTIFY_SOURCE']
