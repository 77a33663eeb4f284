wire_generated = custom_target(input: 'vsel.proto', output: ['vsel.pb-c.c', 'vsel.pb-c.h'],
  command: protoc)
wire = declare_dependency(
  link_with: static_library('wire', 'frame.c', wire_generated, c_args: strict,
    dependencies: [glib, protobuf], gnu_symbol_visibility: 'hidden'),
  sources: wire_generated[1],
  include_directories: '.',
  dependencies: [glib, protobuf],
)
install_data('vsel.proto', install_dir: datadir)
