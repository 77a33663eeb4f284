foreach profile : ['bitwuzla', 'cvc5', 'mathsat', 'yices', 'z3']
  import('fs').copyfile(profile + '.yaml', install: true, install_dir: datadir / 'solvers')
endforeach
