vseld(8)

# NAME

vseld - choose and race SMT solvers and C verifiers

# SYNOPSIS

*vseld* [*--system*] [*--socket* _PATH_] [*--state-dir* _DIR_] [*--config* _FILE_] [*--cores* _N_]

# DESCRIPTION

*vseld* takes queries and C tasks over a Unix socket, plans which solvers to run, races them
within the machine's cores and memory, and learns from their runtimes. Each solver runs in a sandbox.

A user's own daemon is started by the first client that needs it. The system's is started by
_vsel.socket_, and serves the members of the groups _vsel_ and _vsel-admin_.

# OPTIONS

*--system*
	Use the system's paths and groups.

*--socket* _PATH_
	Listen here, unless systemd passes a socket.

*--state-dir* _DIR_
	Keep the log and the models here.

*--config* _FILE_
	Read these settings, and the profiles in _solvers/_ beside them.

*--cores* _N_
	Run at most _N_ solvers at once.

*--on-demand*
	Go into the background, log to the state folder, and exit when idle.

*--version*
	Print the version.

# SIGNALS

*SIGHUP* reloads the settings and the profiles. If they have a mistake, the old ones stay.

*SIGTERM* refuses new work, and stops once the requests have finished, or after the setting _drain_s_.
*SIGINT*, or a second *SIGTERM*, stops at once.

# ENVIRONMENT

*PATH*, *VSEL_SOLVER_DIR*
	For each solver, *vseld* compares the first program on *PATH* with those that *vsel-get-solvers*(1) has put in
	_/opt/vsel/programs_ and _$XDG_DATA_HOME/vsel/programs_. It uses the newest version, and in a tie the one on *PATH*.
	*VSEL_SOLVER_DIR* names a folder to use instead of those two. If it is empty, only *PATH* counts.

# FILES

_/etc/vsel/vseld.yaml_, _$XDG_CONFIG_HOME/vsel/vseld.yaml_
	The settings. _share/vsel/vseld.yaml_ under the prefix explains each.

_/var/lib/vsel_, _$XDG_STATE_HOME/vsel_
	The log, the models and the reproducers of conflicts.

_/run/vsel/vsel.sock_, _$XDG_RUNTIME_DIR/vsel/vsel.sock_
	The socket.

# EXIT STATUS

0 after a stop, 2 for a mistake in the options or settings, and 3 for any other failure.

# SEE ALSO

*vselctl*(1), *vsel-smt*(1), *vsel-get-solvers*(1), and _share/doc/vsel/operating.md_ under the prefix
