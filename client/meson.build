channel = declare_dependency(
  link_with: static_library('channel', 'caller.c', 'capture.c', 'channel.c', 'input.c', 'launch.c', 'winners.c',
    c_args: strict,
    dependencies: [base, wire], gnu_symbol_visibility: 'hidden'),
  dependencies: [base, wire],
)

libvsel = library('vsel', 'vsel.c', c_args: strict, dependencies: channel,
  gnu_symbol_visibility: 'hidden', version: meson.project_version(), install: true)
install_headers('vsel.h')
import('pkgconfig').generate(name: 'vsel', description: 'Client of the vsel solver selector',
  libraries: ['-L${libdir}', '-lvsel', '-Wl,-rpath,${libdir}'])

ctl_sources = files(
  'ctl/admin.c', 'ctl/arff.c', 'ctl/batch.c', 'ctl/cli.c', 'ctl/compile_commands.c', 'ctl/graph_print.c', 'ctl/import.c',
  'ctl/inspect.c', 'ctl/learn.c', 'ctl/meter.c', 'ctl/paths.c', 'ctl/preprocess.c', 'ctl/print.c',
  'ctl/program.c', 'ctl/results.c', 'ctl/results_csv.c', 'ctl/results_xml.c', 'ctl/sheet.c',
  'ctl/output.c', 'ctl/results_aslib.c', 'ctl/results_machsmt.c', 'ctl/results_sibyl.c',
  'ctl/scenario.c', 'ctl/scores.c', 'ctl/seconds.c', 'ctl/solve.c', 'ctl/task_file.c', 'ctl/witness.c',
  'ctl/logs.c', 'ctl/model.c', 'ctl/slurm.c', 'ctl/slurm_job.c', 'ctl/status.c',
  'ctl/activity.c', 'ctl/backup.c', 'ctl/doctor.c', 'ctl/metrics.c', 'ctl/folder.c', 'ctl/slurm_tools.c',
)
ctl_dependencies = [channel, schema, jansson, csv, expat, sqlite, libm]
ctl = declare_dependency(
  link_with: static_library('ctl', ctl_sources, c_args: strict, dependencies: ctl_dependencies),
  dependencies: ctl_dependencies,
)
standin_flags = files('standin/flags.c')
standin_main = files('standin/main.c')
ctl_main = files('ctl/main.c')
