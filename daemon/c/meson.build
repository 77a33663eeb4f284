sources = files(
  'constructs.c', 'contracts.c', 'evidence.c', 'execution_output.c', 'features.c', 'instrument.c',
  'lexer.c', 'reach.c', 'relocate.c', 'sites.c', 'source.c', 'task.c', 'trace.c',
  'verifier_output.c', 'writer.c',
)
needs = [config, sodium, libm]
c_tasks = declare_dependency(
  link_with: static_library('c_tasks', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)

subdir('extract')
subdir('execute')
