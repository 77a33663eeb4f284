foreach profile : [
  'automizer', 'bitwuzla', 'cbmc', 'cpachecker', 'cvc5', 'esbmc', 'eva', 'mathsat', 'yices', 'z3',
]
  import('fs').copyfile(profile + '.yaml', install: true, install_dir: datadir / 'solvers')
endforeach
