# The settings of vseld, with their defaults. Copy this file to ~/.config/vsel/vseld.yaml, or for the
# system's daemon to /etc/vsel/vseld.yaml, and change what you need. Profiles in a folder solvers/
# beside it are read too. SIGHUP reloads all of them.

# The most solvers that run at once. Default: the cores that the daemon may use.
#cores: 8

# The memory of all solvers together. Default: three quarters of the machine's.
#memory_mib: 12000

# The memory of one run, with all its processes. Default: memory_mib.
#run_memory_mib: 4000

# The longest that any request may take. 0 is no limit.
timeout_s: 0

# Stands in for the limit where a request has none: plans are made for this long, collect stops
# here, and once one solver has given up, the others get this long at most. It is also a
# request's first turn, when requests take turns at the memory.
horizon_s: 60

# The most that the others get once the solver that a script was written for has given up, or once the
# winner has failed to give the model or core that the script asks for.
grace_s: 1

# A daemon that was started on demand exits after this long without a client.
idle_exit_s: 600

# How long SIGTERM lets unfinished requests go on. Default: 0, and 20 for the system's daemon.
#drain_s: 20

# Who may submit, and who may also change models and data sets, and stop the daemon. Root and the
# daemon's own user always may. Default: nobody else, and these for the system's daemon.
#submit_group: vsel
#admin_group: vsel-admin

# Whether solvers run in the sandbox. A daemon with one of those groups does not start without it.
sandbox: true

# What they may read beside the system's programs and their own installations, such as [/srv/cbmc].
sandbox_reads: []

# Limits, each named in the message that refuses what is past it.
max_input_mib: 1024
max_nesting: 1000000
max_output_mib: 256  # of one run
max_processes: 256  # of one run, with their threads
max_scratch_mib: 4096  # in the folder of one run
max_queued: 1024  # unanswered inputs of one user
max_connections: 1024  # of one user

# The inputs and unread replies of one user. Default: three times max_input_mib, and max_output_mib.
#max_held_mib: 3328

# The size of each user's cache of results. 0 turns it off.
cache_mib: 64

# How many solvers may be started beforehand, to wait for the next query. 0 turns that off.
waiting_solvers: 8

# Whether the daemon audits requests, explores and retrains by itself.
self_learning: true

# The most CPU time that this may take, for each second that serving takes.
audit_cpu: 1

# The text of the requests that wait for an audit. It is kept in memory only.
audit_spool_mib: 256

# Whether a new solver or version is tried on queries with known answers.
vet_solvers: true

# The size of the log. Past it the least useful requests go, but never a data set.
max_log_mib: 1000

# Whether every verdict needs two solver programs that agree, as with --cross-check.
cross_check: false

# Whether to read the profiles that come with vsel.
builtin_solvers: true

# Solvers never to run, as shell patterns, such as [yices, "cvc5-*"].
solvers_off: []

# Untried profiles to switch on, such as [cpachecker, automizer].
solvers_on: []
