generated = custom_target(input: 'selector.proto', output: ['selector.pb-c.c', 'selector.pb-c.h'],
  command: protoc)

wide_kernels = []
if host_machine.cpu_family() == 'x86_64'
  wide_kernels = static_library('wide_kernels', 'kernels.c', dependencies: base,
    implicit_include_directories: false,
    c_args: strict + ['-mavx2', '-DWIDE_KERNELS'], override_options: 'b_lto=false')
endif

sources = files(
  'encoding.c', 'explain.c', 'forest.c', 'gnn.c', 'graph_bytes.c', 'kernels.c', 'novelty.c',
  'policy.c', 'predictor.c', 'ranking.c', 'selector.c', 'selector_file.c', 'shipped.c', 'similar.c',
  'vector.c', 'wl_partition.c',
)
needs = [schedule, protobuf, sodium]
selector = declare_dependency(
  link_with: static_library('selector', sources, generated, c_args: strict,
    implicit_include_directories: false, dependencies: needs, link_with: wide_kernels),
  dependencies: needs,
  sources: generated[1],
)
