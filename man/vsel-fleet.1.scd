vsel-fleet(1)

# NAME

vsel-fleet - set up and run a fleet of vsel daemons

# SYNOPSIS

*vsel-fleet* *start* _FOLDER_ [_HOST_:_PORT_]

*vsel-fleet* *broker* _FOLDER_ [_HOST_:_PORT_]

*vsel-fleet* *work* _FOLDER_/worker

# DESCRIPTION

The daemons of a fleet share a cache and lend each other idle cores, through a NATS broker. Each command stays in the
foreground until it gets SIGINT or SIGTERM.

*start*
	Run a broker and two daemons, each with half of this machine's cores. Their sockets are _FOLDER/one.sock_ and
	_FOLDER/two.sock_, and their logs lie beside those.

*broker*
	Run only the broker.

*work*
	Run a daemon with the settings in that folder, and with a temporary socket and state. In a Slurm job, it uses the cores
	that *--cpus-per-task* names.

If _FOLDER_ is new or empty, *start* and *broker* first set it up. _HOST_:_PORT_ is where the daemons reach the broker, and is
localhost:4222 by default. With any other host, the broker listens on all IPv4 addresses. These two commands need
*nats-server* and *openssl*.

# FILES

_FOLDER/broker.conf_
	The broker's settings, with its users and their permissions. The certificate in _broker.pem_ lasts ten years.

_FOLDER/server_, _FOLDER/ci_, _FOLDER/person_, _FOLDER/worker_
	The settings, password and certificate for each kind of daemon. Copy one to each machine.

_FOLDER/store_
	The shared cache.

# EXIT STATUS

The status is 0 after a stop, 2 for a mistake in the arguments or settings, and otherwise not 0.

# SEE ALSO

*vseld*(8), *vselctl*(1)

_share/doc/vsel/docs/guides/fleet.md_, under vsel's prefix, says whom a fleet trusts.
