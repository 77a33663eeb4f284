sources = files(
  'activity.c', 'admin.c', 'backup.c', 'batch.c', 'cache.c', 'cli.c', 'command_line.c', 'doctor.c',
  'folder.c', 'graph_print.c', 'inspect.c', 'learn.c', 'logs.c', 'meter.c', 'metrics.c', 'output.c',
  'paths.c', 'print.c', 'reason.c', 'run.c', 'run_summary.c', 'scores.c', 'selectors.c', 'solve.c',
  'status.c', 'tune.c', 'c/artifacts.c', 'c/ci_report.c', 'c/compile_commands.c',
  'c/counterexample.c', 'c/harness_copy.c', 'c/preprocess.c', 'c/program.c', 'c/saving.c', 'c/task_file.c',
  'c/test_file.c', 'c/witness.c',
  'import/arff.c', 'import/import.c', 'import/results.c', 'import/results_aslib.c',
  'import/results_csv.c', 'import/results_machsmt.c', 'import/results_sibyl.c',
  'import/results_xml.c', 'import/scenario.c', 'import/seconds.c', 'import/sheet.c', 'slurm/job.c',
  'slurm/slurm.c', 'slurm/tools.c',
)
needs = [channel, config, jansson, csv, expat, sqlite, libm]
ctl = declare_dependency(
  link_with: static_library('ctl', sources, c_args: strict,
    implicit_include_directories: false, dependencies: needs),
  dependencies: needs,
)
ctl_main = files('main.c')
