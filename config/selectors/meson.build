# `./dev selector` makes this file.
import('fs').copyfile('smt.selector', install: true, install_dir: datadir / 'selectors')
