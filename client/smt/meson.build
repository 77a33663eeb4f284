smt_flags = files('flags.c')
smt_main = files('main.c')
