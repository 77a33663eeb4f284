vseld(8)

# NAME

vseld - choose and race SMT solvers and C verifiers

# SYNOPSIS

*vseld* [_OPTION_...]

# DESCRIPTION

*vseld* takes SMT queries and C programs over a Unix socket. It plans which solvers to run on each, races them in a sandbox
within the machine's cores and memory, and learns from their runtimes.

You rarely need to start *vseld* yourself. Your own daemon is started by the first client that needs it. A machine's shared
daemon is started by the systemd unit _vsel.socket_, and serves the members of the groups _vsel_ and _vsel-admin_.

*vseld --help* describes the options, and gives the default paths of the socket, the settings and the state folder.

# EXAMPLES

Run your own daemon in a terminal, and follow each request through its states:

```
vselctl stop
vseld --log-level debug
```

Make the shared daemon read its settings again, and look at its messages:

```
sudo systemctl reload vsel
journalctl -u vsel
```

# SEE ALSO

*vselctl*(1), *vsel-smt*(1), *vsel-get-solvers*(1)

These files are installed under vsel's prefix, which is _/usr_ for the Debian package:

_share/vsel/vseld.yaml_
	Every setting, with its default.

_share/doc/vsel/docs/guides/server.md_
	How to set up, size, watch, back up and upgrade a shared daemon.

_share/doc/vsel/docs/reference/vseld.md_
	Signals, exit statuses, files, how solvers are found, permissions and the sandbox.
