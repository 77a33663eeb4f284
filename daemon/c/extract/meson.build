# Only vsel-extract links this, and so libclang.
sources = files(
  'checks.c', 'constants.c', 'cursors.c', 'feature_counts.c', 'flow.c', 'library_calls.c',
  'loops.c', 'roles.c', 'shapes.c', 'site_fields.c', 'sites.c', 'thread_ids.c', 'tree.c',
  'tree_reader.c', 'types.c', 'uninitialised.c', 'uses.c',
)
needs = [base, libclang, libm]
extract = declare_dependency(
  link_with: static_library('extract', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
