scdoc = find_program('scdoc')
foreach page, section : {'vselctl': '1', 'vsel-smt': '1', 'vsel-fleet': '1', 'vsel-get-solvers': '1', 'vseld': '8'}
  name = page + '.' + section
  custom_target(input: name + '.scd', output: name, command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man' + section)
endforeach
