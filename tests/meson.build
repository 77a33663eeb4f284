test_args = strict + ['-DPROFILES_FOLDER="@0@"'.format(meson.project_source_root() / 'config/solvers')]
shipped = static_library('shipped', 'shipped.c', 'round_trip.c', c_args: test_args, dependencies: solve)

subdir('unit')
test('unit',
  executable('unit-tests', unit_sources, c_args: test_args, link_with: shipped,
    include_directories: 'unit', dependencies: [train, online, ctl, dependency('check')]),
  timeout: 600,
)

executable('learner', 'learner.c', c_args: strict, dependencies: [train, online])
executable('stream', 'stream.c', c_args: strict, dependencies: [train, online])
executable('sibyl', 'sibyl.c', c_args: test_args, link_with: shipped, dependencies: [train, online])
executable('terms', 'terms.c', c_args: test_args, link_with: shipped, dependencies: solve)
executable('cache-filler', 'cache_filler.c', c_args: strict, dependencies: cache)
executable('stopwatch', 'stopwatch.c', c_args: strict, dependencies: base)
executable('example-client', '../examples/client.c', c_args: strict, include_directories: libvsel_includes,
  link_with: libvsel)

if get_option('fuzzers')
  foreach name : [
    'config', 'definition', 'solver_reader', 'frame', 'graph', 'log', 'method', 'selector', 'output', 'program', 'request', 'results',
    'cache', 'fleet', 'model', 'scenario', 'script', 'terms', 'winners',
  ]
    executable('fuzz-' + name, 'fuzz' / name + '.c', c_args: test_args, link_args: '-fsanitize=fuzzer',
      link_with: shipped, dependencies: name == 'request' ? [server] : [train, online, ctl])
  endforeach
endif
