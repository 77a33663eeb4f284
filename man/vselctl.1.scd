vselctl(1)

# NAME

vselctl - solve SMT queries and verify C programs with a portfolio of solvers

# SYNOPSIS

*vselctl* _COMMAND_ [_OPTION_...] [_FILE_...]

# DESCRIPTION

*vselctl* is the command line of the daemon *vseld*(8), which plans which solvers to run on each input and races them.
If no daemon is running, *vselctl* starts one for you.

*vselctl --help* describes the commands and the exit statuses, and *vselctl* _COMMAND_ *--help* describes a command's options.
The commands fall into these groups:

Solving
	*run*, *solve*, *verify*, *select*, *features*

Learning which solvers to run
	*tune*, *collect*, *train*, *evaluate*, *report*, *model*

Managing recorded runs
	*import*, *export*, *merge*, *drop*, *backup*

Watching and controlling the daemon
	*doctor*, *status*, *solvers*, *cache*, *history*, *conflicts*, *metrics*, *cancel*, *stop*

# EXAMPLES

Check the set-up:

	vselctl doctor

Run your proofs with vsel in the place of their solvers:

	vselctl run -- make proofs

Solve a script within a minute:

	vselctl solve query.smt2 --timeout 60

Prove that a program has no signed overflow, or find one:

	vselctl verify program.c --property no-overflow

# SEE ALSO

*vseld*(8), *vsel-smt*(1), *vsel-get-solvers*(1)

The full manual is installed under vsel's prefix, which is _/usr_ for the Debian package vsel:

_share/doc/vsel/README.md_
	An introduction, and a guide for each task.

_share/doc/vsel/docs/reference/vselctl.md_
	Commands, input files, JSON, exit statuses and environment variables.
