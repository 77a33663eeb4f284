generated = custom_target(input: 'cache.proto', output: ['cache.pb-c.c', 'cache.pb-c.h'],
  command: protoc)

sources = files(
  'cache.c', 'cache_file.c', 'canonical.c', 'digest.c', 'embedding.c', 'outline.c', 'proofs.c',
  'shape.c', 'transfer.c',
)
needs = [term, store, protobuf, sodium]
cache = declare_dependency(
  link_with: static_library('cache', sources, generated, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
  sources: generated[1],
)
