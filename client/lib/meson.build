sources = files(
  'caller.c', 'capture.c', 'channel.c', 'input.c', 'launch.c', 'tally.c', 'winners.c',
)
needs = [base, wire]
channel = declare_dependency(
  link_with: static_library('channel', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs, gnu_symbol_visibility: 'hidden'),
  dependencies: needs,
)

libvsel = library('vsel', 'vsel.c', c_args: strict, dependencies: channel,
  gnu_symbol_visibility: 'hidden', version: meson.project_version(), install: true)
libvsel_includes = include_directories('.')
install_headers('vsel.h')
import('pkgconfig').generate(name: 'vsel', description: 'Client of the vsel solver selector',
  libraries: ['-L${libdir}', '-lvsel', '-Wl,-rpath,${libdir}'])
