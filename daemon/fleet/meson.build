generated = custom_target(input: 'fleet.proto', output: ['fleet.pb-c.c', 'fleet.pb-c.h'],
  command: protoc)

sources = files(
  'borrowing.c', 'broker.c', 'broker_thread.c', 'fleet.c', 'health.c', 'lease.c', 'lending.c',
  'link.c', 'loan.c', 'offer.c', 'shared_cache.c', 'target.c',
)
needs = [exec, cache, nats]
fleet = declare_dependency(
  link_with: static_library('fleet', sources, generated, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
  sources: generated[1],
)
