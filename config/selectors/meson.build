# `./dev selector` makes these files.
foreach name : ['c.selector', 'smt.selector']
  import('fs').copyfile(name, install: true, install_dir: datadir / 'selectors')
endforeach
