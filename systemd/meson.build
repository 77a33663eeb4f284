in_home = bindir.startswith('/home/') or bindir.startswith('/root/')
values = {'bindir': bindir, 'protect_home': in_home ? 'read-only' : 'yes'}
subdir('system')
subdir('user')
install_data('vsel.conf', install_dir: 'lib/sysusers.d')
