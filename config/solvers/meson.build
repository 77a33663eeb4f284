foreach profile : ['bitwuzla', 'cbmc', 'cvc5', 'esbmc', 'eva', 'fuzzer', 'mathsat', 'yices', 'z3']
  import('fs').copyfile(profile + '.yaml', install: true, install_dir: datadir / 'solvers')
endforeach
