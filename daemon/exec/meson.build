sources = files(
  'cgroup.c', 'confine_calls.c', 'confine_calls_i386.c', 'confine_files.c', 'core_scheduler.c',
  'launch.c', 'probe.c', 'proc.c', 'process.c', 'process_pool.c', 'sandbox.c', 'spawn.c',
  'tenant.c', 'tree.c', 'warm_pool.c', 'workers.c',
)
needs = [config, uv, libm]
exec = declare_dependency(
  link_with: static_library('exec', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)

# The supervisor links only the C library.
supervisor_sources = files(
  'cgroup.c', 'confine_calls.c', 'confine_calls_i386.c', 'confine_files.c', 'proc.c', 'stage.c',
  'tree.c',
)
