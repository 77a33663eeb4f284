sources = files(
  'arithmetic.c', 'bits.c', 'equality.c', 'evaluate.c', 'floats.c', 'model.c', 'operators.c',
  'print.c', 'regex.c', 'sort.c', 'store.c', 'strings.c', 'typing.c',
)
needs = [base, gmp]
term = declare_dependency(
  link_with: static_library('term', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
