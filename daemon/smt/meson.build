sources = files(
  'features.c', 'format.c', 'info.c', 'lexer.c', 'literal.c', 'option.c', 'printing.c', 'rewrite.c',
  'script.c', 'solver_reader.c', 'solver_writer.c', 'stack.c', 'state.c', 'state_info.c',
  'symbols.c', 'tokens.c', 'transcript.c', 'unsat_core.c', 'values.c', 'vocabulary.c', 'walker.c',
  'graph/builder.c', 'graph/rewriting.c', 'graph/shapes.c', 'terms/checker.c',
  'terms/declarations.c', 'terms/literal_reader.c', 'terms/model_printer.c', 'terms/model_reader.c',
  'terms/pruning.c', 'terms/reader.c', 'terms/roots.c', 'terms/sort_reader.c', 'terms/statements.c',
  'terms/statements_print.c', 'terms/term_reader.c',
)
needs = [config, term, sodium, libm]
smt = declare_dependency(
  link_with: static_library('smt', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
