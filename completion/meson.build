install_data('vselctl.bash', rename: 'vselctl',
  install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('vselctl.zsh', rename: '_vselctl',
  install_dir: get_option('datadir') / 'zsh/vendor-completions')
