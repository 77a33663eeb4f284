subdir('lib')
subdir('smt')
subdir('ctl')
