vselctl(1)

# NAME

vselctl - solve SMT queries and verify C programs through vseld

# SYNOPSIS

*vselctl* _COMMAND_ [_OPTION_...] [_FILE_...]

# DESCRIPTION

*vselctl* _COMMAND_ *--help* lists a command's options. All take *--json*, which prints one JSON
object a line, and *--socket* _PATH_. A folder stands for the inputs below it, and *-* for standard input.

# COMMANDS

*solve* _FILE_...
	Solve SMT-LIB scripts.

*verify* _FILE_...
	Verify C programs or SV-COMP tasks.

*select* _FILE_..., *features* _FILE_...
	Show the plan for each input, or its features.

*status* [*--watch*]
	Show the daemon's state, and your running and queued requests.

*cancel* _REQUEST_... | *--label* _TEXT_ | *--all*
	Cancel requests of yours.

*history*, *solvers*, *model*, *conflicts*
	List your latest checks, the solvers, the models, or the conflicts that put solvers in doubt.

*metrics*
	Print counters for Prometheus.

*doctor*
	Look for mistakes in the set-up, and say how to mend them. Name each solver that is missing or old,
	what it is good for, and how to get it.

# COMMANDS FOR ADMINISTRATORS

You are the administrator of your own daemon.

*collect* _FILE_... *--dataset* _NAME_
	Run every eligible solver on every input.

*import* _RESULTS_... *--dataset* _NAME_, *export* *-o* _DIR_, *merge* _LOG_..., *drop* *--dataset* _NAME_
	Move runs into and out of the log.

*train*, *evaluate*, *report*
	Train a model, compare methods on recorded runs, or write an HTML page on them.

*model* _ACTION_, *conflicts* *--settle* _N_
	Choose the model that serves, or end a doubt.

*backup* _DIR_
	Copy the log and the models into a new folder.

*stop*
	Stop the daemon.

# ENVIRONMENT

*VSEL_SOCKET*, *VSEL_LABEL*, *VSEL_RECORD*, *VSEL_REPLAY*, *VSEL_CROSS_CHECK* and
*VSEL_NO_CACHE* stand for the options of those names. *VSEL_TIMEOUT* limits each check.

# EXIT STATUS

Over several inputs, the highest, except that 2, 3 and 4 go before 10:

0
	Every check has a verdict, or the command succeeded.

1
	A verdict is unknown, or *doctor* found a fault.

2
	Bad input or usage, or you may not do that.

3
	The daemon failed, is busy or cannot be reached.

4
	Solvers gave opposite verdicts.

10
	*verify* found a property false.

# EXAMPLES

```
vselctl solve query.smt2 --timeout 60
vselctl verify ring.c --property no-overflow
```

# SEE ALSO

*vseld*(8), *vsel-smt*(1), *vsel-get-solvers*(1), and _share/doc/vsel/usage.md_ under the prefix
