# Only vsel-train links this, and so OpenBLAS.
sources = files(
  'choose.c', 'confusion.c', 'evaluate.c', 'fit.c', 'folds.c', 'grow.c', 'likeness.c', 'mapping.c',
  'method.c', 'prune.c', 'review.c', 'score.c', 'traffic.c', 'learners/adam.c', 'learners/broad.c',
  'learners/cart.c', 'learners/checkpoint.c', 'learners/gnn_backward.c', 'learners/gnn_training.c',
  'learners/learner.c', 'learners/network.c', 'learners/svm.c', 'learners/tree_builder.c',
  'learners/trees.c', 'learners/work.c', 'papers/baselines.c', 'papers/classifier.c',
  'papers/inputs.c', 'papers/medley.c', 'papers/sibyl.c', 'report/export_aslib.c',
  'report/export_csv.c', 'report/export_names.c', 'report/features.c', 'report/html.c',
  'report/methods.c', 'report/plot.c', 'report/report.c', 'report/solvers.c', 'report/times.c',
)
needs = [selector, store, smt, c_tasks, openblas, csv]
train = declare_dependency(
  link_with: static_library('train', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
