vsel-smt(1)

# NAME

vsel-smt - stand in for an SMT solver, and let vseld choose the real one

# SYNOPSIS

*vsel-smt* [_OPTION_...] [_FILE_]

# DESCRIPTION

*vsel-smt* reads SMT-LIB 2.6 from _FILE_, or command by command from standard input, and replies as
a solver does. It holds sessions with push, pop, models and cores.

Through a link named after Z3, cvc5, Yices or Bitwuzla, it reads flags and formats replies as that
solver does. *--help* lists its own options. The variables of *vselctl*(1) apply too.

# EXAMPLES

```
mkdir ~/vsel-bin
ln -s "$(command -v vsel-smt)" ~/vsel-bin/z3
PATH=~/vsel-bin:$PATH yosys-smtbmc -s z3 design.smt2
```

# SEE ALSO

*vselctl*(1), *vseld*(8), and _vsel-smt.md_ and _tools.md_ in _share/doc/vsel_ under the prefix
