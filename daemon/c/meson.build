sources = files(
  'constructs.c', 'features.c', 'lexer.c', 'reach.c', 'relocate.c', 'source.c', 'task.c',
  'verifier_output.c', 'writer.c',
)
needs = [config, sodium]
c_tasks = declare_dependency(
  link_with: static_library('c_tasks', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)

subdir('extract')
