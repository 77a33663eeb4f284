# The settings of vseld, with their defaults. To change them, copy this file to
# ~/.config/vsel/vseld.yaml, or for the shared daemon to /etc/vsel/vseld.yaml. The daemon also reads
# the solver profiles in the folder solvers/ beside that file. SIGHUP makes it read both again.

# The most solvers that run at once. The default is the number of cores that the daemon may use.
#cores: 8

# The memory of all solvers together. The default is three quarters of the machine's memory.
#memory_mib: 12000

# The memory of one run of a solver, with all its processes. The default is memory_mib.
#run_memory_mib: 4000

# The longest that any request may take. 0 means no limit.
timeout_s: 0

# The horizon stands in for the time limit of a request that has none. Plans are made for this long,
# `vselctl collect` stops a run after this long, and once one solver has given up, the others get
# at most this much longer. When requests must take turns because memory is short, this is also the
# length of a request's first turn.
horizon_s: 60

# The grace is the most time that the other solvers get in two cases: when the solver that a script
# was written for has given up, and when the winner cannot give a model or core that was asked for.
grace_s: 1

# A daemon that a client has started exits after this long without a client.
idle_exit_s: 600

# How long unfinished requests may go on after SIGTERM. The default is 0 for your own daemon, and 20
# for the shared one.
#drain_s: 20

# Members of submit_group may submit work. Members of admin_group may also change selectors and data
# sets, and stop the daemon. Root and the daemon's own user may always do both. By default, your own
# daemon has no groups, and the shared one has these.
#submit_group: vsel
#admin_group: vsel-admin

# Whether solvers run in the sandbox. A daemon that serves a group does not start without it.
sandbox: true

# Further paths that solvers may read in the sandbox, such as [/srv/cbmc]. They can always read the
# system's programs and their own installations.
sandbox_reads: []

# Limits. When one is exceeded, the message names it.
max_input_mib: 1024  # the size of one input
max_nesting: 1000000  # the depth of a term
max_output_mib: 256  # the output of one run
max_processes: 256  # the processes and threads of one run
max_scratch_mib: 4096  # the files in one run's folder
max_queued: 1024  # the unanswered inputs of one user
max_connections: 1024  # the connections of one user

# The memory for one user's inputs and unread replies. The default is three times max_input_mib,
# plus max_output_mib.
#max_held_mib: 3328

# The size of each user's cache of results, on disk. 0 turns the cache off.
cache_mib: 512

# How many solvers may be started in advance, to wait for the next query. 0 starts none.
waiting_solvers: 8

# Whether the daemon learns by itself. If so, it audits some requests by running their other solvers
# on idle cores, now and then tries a random solver in a race, and retrains its selectors.
self_learning: true

# The most CPU time that self-learning may take for each second that serving requests takes.
audit_cpu: 1

# The share of all core time that self-learning may take from requests on a server that is never
# idle. With 0 it waits for idle cores.
audit_busy_share: 0.05

# The memory for the text of requests that are waiting for an audit. That text is never put on disk.
audit_spool_mib: 256

# Whether a new solver or version gets a self-test on queries with known answers.
vet_solvers: true

# The size of the log, which is the database of requests and runs. Near this size, the daemon
# deletes the least useful requests, but never a data set.
max_log_mib: 1000

# Whether every verdict needs two different solvers to agree, as with --cross-check.
cross_check: false

# Whether each sat is checked against its model before the reply.
check_models: true

# Whether to read the solver profiles that come with vsel.
builtin_solvers: true

# Whether to plan with the trained selector that comes with vsel, and to use its configurations.
builtin_selector: true

# Solvers or configurations that must never run, as shell patterns, such as [yices, "cvc5-*"].
solvers_off: []

# Solvers to switch on although their profiles are untried, such as [mathsat]. On a shared server,
# [fuzzer] lets vsel compile users' C programs and run them in the sandbox.
solvers_on: []

# Joins other daemons through a NATS broker. docs/guides/fleet.md sets one up. Nothing leaves this
# machine, and no other machine is trusted, until cache, offload or work is switched on.
fleet:
  #url: nats://broker.example.org:4222

  # With read, verdicts come from the shared cache too, and all who may write it are trusted. With
  # write, this daemon's verdicts and models also go there.
  cache: off

  # Whether slow and waiting queries are sent to idle daemons, whose answers are then trusted as
  # those of a solver here are.
  offload: false

  # Whether other daemons may use the idle cores of this one.
  work: false

  # The most cores that this daemon borrows at once.
  cores: 64

  # A broker that is not on loopback needs TLS and these credentials, and so does any broker of a
  # daemon for several users. Without ca_file, the system's certificates vouch for the broker. Paths
  # start from the folder of this file.
  #user: server
  #password_file: password
  #ca_file: ca.pem

  # On a daemon for several users, those whose verdicts everyone may reuse, such as [ci].
  publishers: []
