sources = files(
  'features.c', 'format.c', 'info.c', 'lexer.c', 'literal.c', 'option.c', 'printing.c', 'script.c',
  'solver_reader.c', 'solver_writer.c', 'stack.c', 'state.c', 'state_info.c', 'symbols.c',
  'tokens.c', 'transcript.c', 'values.c', 'vocabulary.c', 'walker.c', 'graph/builder.c',
  'graph/rewriting.c', 'graph/term_reader.c', 'graph/terms.c',
)
needs = [config, sodium, libm]
smt = declare_dependency(
  link_with: static_library('smt', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
