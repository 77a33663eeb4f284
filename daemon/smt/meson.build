sources = files(
  'features.c', 'format.c', 'graph.c', 'info.c', 'lexer.c', 'literal.c', 'option.c', 'printing.c',
  'rewriting.c', 'script.c', 'solver_reader.c', 'solver_writer.c', 'stack.c', 'state.c',
  'symbols.c', 'term_reader.c', 'terms.c', 'tokens.c', 'transcript.c', 'values.c', 'vocabulary.c',
  'walker.c',
)
needs = [config, sodium, libm]
smt = declare_dependency(
  link_with: static_library('smt', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
