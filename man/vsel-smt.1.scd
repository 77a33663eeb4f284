vsel-smt(1)

# NAME

vsel-smt - stand in for an SMT solver, and let vseld choose the real one

# SYNOPSIS

*vsel-smt* [_FLAG_...] [_FILE_]

# DESCRIPTION

*vsel-smt* reads SMT-LIB 2.6 from _FILE_, or command by command from standard input, and replies as a solver does.
Give it to a tool in place of that tool's solver. The daemon *vseld*(8) then races the installed solvers on each query.

If you run *vsel-smt* through a link that is named after Z3, cvc5, Yices or Bitwuzla, it reads flags and prints replies as
that solver does.

*vsel-smt --help* describes the flags, the environment variables and the exit statuses.

# EXAMPLES

Use vsel under a tool that insists on Z3:

```
mkdir ~/vsel-bin
ln -s "$(command -v vsel-smt)" ~/vsel-bin/z3
PATH=~/vsel-bin:$PATH yosys-smtbmc -s z3 design.smt2
```

# SEE ALSO

*vselctl*(1), *vseld*(8)

The full manual is installed under vsel's prefix, which is _/usr_ for the Debian package vsel:

_share/doc/vsel/docs/guides/tools.md_
	The set-up for Why3, Yosys, CBMC and other tools.

_share/doc/vsel/docs/reference/vsel-smt.md_
	Flags, replies and errors.
