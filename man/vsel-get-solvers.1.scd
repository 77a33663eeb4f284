vsel-get-solvers(1)

# NAME

vsel-get-solvers - download current solvers for vsel

# SYNOPSIS

*vsel-get-solvers* [*--again*] [*--mirror* _URL_] [*--system* | _FOLDER_]

*vsel-get-solvers* *--yices* _FOLDER_

# DESCRIPTION

Debian's solvers are years old. *vsel-get-solvers* downloads current ones into _FOLDER/bin_, and prints that path.
It changes nothing outside _FOLDER_. The folder must be new, empty, or filled by an earlier run.

The solvers take about 330 MB. They do not work if you move them to another path afterwards.

If the folder is up to date, nothing is downloaded. Otherwise each new solver is tried once, and then all of them replace
the old ones in one step. If anything fails, the old solvers stay in place.

# SOURCES

Z3 5.5.0 and ESBMC 7.7
	These come through pip from their makers' Python packages, _z3-solver_ and _ethcheck_. Each download must match a fixed
	SHA-256. Both are built for x86-64, and are left out on other machines.

CBMC 6.6.0, with *goto-cc* and *goto-instrument*
	These come from Debian 13. CaDiCaL, which is one of CBMC's back ends, comes from Debian unstable.

cvc5 1.3.2 or later, and Bitwuzla 0.8.2 or later
	These come from Debian unstable, with the libraries that they need. Debian builds cvc5 without libpoly, so that build is
	weaker on nonlinear arithmetic than its makers' own.

Debian's packages come from the mirror in the system's apt sources, and must bear Debian's signature. A signed index is accepted
even after its date of expiry, so a mirror that lags behind can serve older builds of the libraries.

The packages are only unpacked, not installed. So *apt upgrade* does not update them, but *--again* does.

# OPTIONS

*--system*
	Download into _/opt/vsel/programs_, where the shared daemon and every user's own daemon find the solvers. This needs root.

*--mirror* _URL_
	Use this Debian mirror.

*--again*
	Download even if the folder is up to date.

*--yices*
	Download only Yices 2.6.5, for vsel's tests and benchmarks. Its package is a third party's, so it is never put where a
	daemon looks by default.

# FILES

_$XDG_DATA_HOME/vsel/programs_, usually _~/.local/share/vsel/programs_
	The default _FOLDER_. Your own daemon finds the solvers there, even if it is already running. Delete the folder to remove them.

# EXIT STATUS

The status is 0 if the folder is now up to date, 2 for a mistake in the options, and 1 for any other failure.

# SEE ALSO

*vselctl*(1), *vseld*(8)

_share/doc/vsel/docs/reference/vseld.md_, under vsel's prefix, says which of several versions of a solver the daemon uses.
