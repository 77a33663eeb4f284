# The clients use this folder too.
sources = files(
  'busy_poll.c', 'error.c', 'file.c', 'graph.c', 'log.c', 'outcome.c', 'paths.c', 'property.c',
  'state_machine.c', 'theory.c',
)
needs = [glib, declare_dependency(include_directories: includes)]
base = declare_dependency(
  link_with: static_library('base', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs, gnu_symbol_visibility: 'hidden'),
  dependencies: needs,
)
