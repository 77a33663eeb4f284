install_data('vseld.yaml', install_dir: datadir)
subdir('solvers')
subdir('selectors')
subdir('include')
