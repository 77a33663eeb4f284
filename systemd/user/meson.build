# Of a prefix in a home, systemd looks only here.
configure_file(input: 'vsel.service.in', output: 'vsel.service', configuration: values,
  install_dir: get_option('datadir') / 'systemd/user')
install_data('vsel.socket', install_dir: get_option('datadir') / 'systemd/user')
