configure_file(input: 'vsel.service.in', output: 'vsel.service', configuration: values,
  install_dir: get_option('system_units'))
install_data('vsel.socket', install_dir: get_option('system_units'))
