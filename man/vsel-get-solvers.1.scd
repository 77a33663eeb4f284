vsel-get-solvers(1)

# NAME

vsel-get-solvers - download current solvers for vsel

# SYNOPSIS

*vsel-get-solvers* [*--again*] [*--mirror* _URL_] [*--system* | _FOLDER_]

*vsel-get-solvers* *--yices* _FOLDER_

# DESCRIPTION

Debian's solvers are years old. *vsel-get-solvers* downloads current ones into _FOLDER/bin_, and prints
that path. It changes nothing outside _FOLDER_, which must be new, empty, or filled by an earlier run.
The solvers take about 330 MB, and cannot be moved to another path afterwards.

If the folder is up to date, nothing is downloaded. Otherwise the new solvers replace the old ones in
one step, after each has been seen to run. A failure leaves the old ones in place.

# SOURCES

Z3 5.5.0 and ESBMC 7.7
	Their makers' Python packages, _z3-solver_ and _ethcheck_, through pip. Each download must match a fixed
	SHA-256. These two are for x86-64, and are left out on other machines.

CBMC 6.6.0, with *goto-cc* and *goto-instrument*
	Debian 13.

cvc5 1.3.2 or later, and Bitwuzla 0.8.2 or later
	Debian unstable, with the libraries that they need. Debian builds cvc5 without libpoly, so it is weaker
	on nonlinear arithmetic than its makers' build.

Debian's packages come from the mirror in the system's apt sources, and must bear Debian's signature.
A signed index is accepted after its date of expiry, so a mirror that lags can serve older builds of the libraries.
The packages are unpacked, not installed, so *apt upgrade* does not update them; *--again* does.

# OPTIONS

*--system*
	Use _/opt/vsel/programs_, where the system's daemon and every user's daemon find the solvers. This takes root.

*--mirror* _URL_
	Use this Debian mirror.

*--again*
	Download even if the folder is up to date.

*--yices*
	Download only Yices 2.6.5, for vsel's tests and benchmarks. The package is a third party's, so it is
	never put where a daemon looks by default.

# FILES

_$XDG_DATA_HOME/vsel/programs_, usually _~/.local/share/vsel/programs_
	The default _FOLDER_. Your own daemon finds the solvers there, also while it runs. Delete the folder to remove them.

# EXIT STATUS

0 if the folder is up to date, 2 for a mistake in the options, and 1 for any other failure.

# SEE ALSO

*vselctl*(1), and *vseld*(8) for which of several versions the daemon uses
