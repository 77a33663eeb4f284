sources = files(
  'access.c', 'connection.c', 'dispatch.c', 'input.c', 'lifecycle.c', 'listener.c', 'metrics.c',
  'request.c', 'reviewer.c', 'server.c', 'service.c', 'setup.c', 'trainer_process.c',
  'wire.c', 'wire_evidence.c', 'wire_values.c', 'handlers/activity.c', 'handlers/admin.c', 'handlers/cache.c',
  'handlers/collection.c', 'handlers/conflicts.c', 'handlers/fleet.c', 'handlers/import.c', 'handlers/inspect.c',
  'handlers/log_admin.c', 'handlers/metrics.c', 'handlers/reply_writer.c', 'handlers/selectors.c',
  'handlers/solve_c.c', 'handlers/solve_smt.c', 'handlers/solving.c', 'handlers/status.c',
  'handlers/task.c', 'handlers/trainer.c', 'handlers/tune.c',
)
needs = [online, wire, libsystemd]
server = declare_dependency(
  link_with: static_library('server', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
