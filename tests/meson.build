test_args = strict + ['-DPROFILES_FOLDER="@0@"'.format(meson.project_source_root() / 'config/solvers')]
shipped = static_library('shipped', 'shipped.c', c_args: test_args, dependencies: core)

unit_sources = files('unit/main.c') + standin_flags
foreach name : [
  'auditing', 'budget', 'cache', 'config', 'dialogue', 'evaluate', 'features', 'flags', 'format', 'frame',
  'gnn', 'graph', 'learn', 'method', 'tables', 'model', 'plan', 'program', 'reading', 'results', 'schedule', 'script', 'state', 'store', 'task',
  'winners',
]
  unit_sources += files('unit/test_' + name + '.c')
endforeach
test('unit',
  executable('unit-tests', unit_sources, c_args: test_args, link_with: shipped,
    dependencies: [training, ctl, dependency('check')]),
  timeout: 600,
)

executable('learner', 'learner.c', c_args: strict, dependencies: training)
executable('stream', 'stream.c', c_args: strict, dependencies: training)
executable('sibyl', 'sibyl.c', c_args: test_args, link_with: shipped, dependencies: training)
executable('example-client', '../examples/client.c', c_args: strict, include_directories: includes,
  link_with: libvsel)

if get_option('fuzzers')
  foreach name : [
    'config', 'definition', 'dialogue', 'frame', 'graph', 'log', 'method', 'model', 'output', 'program', 'request', 'results',
    'scenario', 'script', 'winners',
  ]
    executable('fuzz-' + name, 'fuzz' / name + '.c', c_args: test_args, link_args: '-fsanitize=fuzzer',
      link_with: shipped, dependencies: name == 'request' ? [server] : [training, ctl])
  endforeach
endif
