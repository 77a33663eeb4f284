/* vsel-supervise: runs one program for the daemon, and sees to it that the program's whole process
 * tree stays within its sandbox and its limits, stops when told to, and never outlives the daemon.
 * exec/control_socket.h has the protocol. It links only the C library, since it starts once for
 * every run.
 */

#include "base/clock.h"
#include "exec/cgroup.h"
#include "exec/confine.h"
#include "exec/control_socket.h"
#include "exec/proc.h"
#include "exec/stage.h"
#include "exec/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SAMPLE_MS = 40, SAMPLES_PER_WALK = 4, EXIT_CANNOT_RUN = 127 };

#define STACK_BYTES ((rlim_t)1 << 30) /* solvers recurse on deep terms */

/* With more of a core than this, a tree whose first threads all sleep has others at work. */
#define ASLEEP_SHARE 0.1

struct options {
    uint64_t memory_bytes, tasks, scratch_bytes;
    const char *cgroups, *wanted;
    bool filters, yields;
    char **reads, **command;
    size_t read_count;
};

struct supervisor {
    struct options options;
    struct cgroup group;
    const char *stage;
    unsigned samples;
    bool is_asleep; /* the whole tree, at the last sample */
    struct tree tree;
    struct control_report report;
    bool suspended;
    bool program_ended;
};

/* The kernel may share the cores between sessions first, so the session must be nice too. The
 * supervisor stays out of it, to take its orders promptly. SCHED_IDLE does worse across sessions:
 * the kernel then sends waking processes to this core, and makes them wait there. */
static void step_back(void)
{
    setsid();
    setpriority(PRIO_PROCESS, 0, 19);
    int group = open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC);
    if (group >= 0)
        dprintf(group, "19");
}

static bool confine(const struct options *options, const char *stage)
{
    struct rlimit size;
    getrlimit(RLIMIT_FSIZE, &size);
    size.rlim_cur = size.rlim_max = MIN(size.rlim_cur, options->scratch_bytes);
    return (!options->scratch_bytes || setrlimit(RLIMIT_FSIZE, &size) == 0) &&
           (!options->read_count || confine_files(options->reads, options->read_count, stage)) &&
           (!options->filters || confine_calls());
}

/* Tells the daemon that the system is short of something, so that the program is not blamed. */
static void report_shortage(int code)
{
    struct control_report report = {.start_error = code};
    bool is_shortage = code == EAGAIN || code == ENOMEM || code == EMFILE || code == ENFILE;
    if (is_shortage && write(CONTROL_FD, &report, sizeof report) < 0) /* the sandbox has no send */
        perror("vsel-supervise: cannot reach the daemon");
}

static void become_program(const struct options *options, const char *stage, pid_t supervisor)
{
    char **command = options->command;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (options->yields)
        step_back();
    else
        setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != supervisor)
        _exit(EXIT_CANNOT_RUN);

    /* Each thread reserves as much as the stack's limit, out of the address space. */
    struct rlimit stack, space;
    getrlimit(RLIMIT_STACK, &stack);
    getrlimit(RLIMIT_AS, &space);
    stack.rlim_cur = MIN(MIN(stack.rlim_max, STACK_BYTES), space.rlim_cur / 8);
    setrlimit(RLIMIT_STACK, &stack);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});

    if (options->wanted && !stage_unpack()) {
        perror("vsel-supervise: cannot write the input files");
        _exit(EXIT_CANNOT_RUN);
    }
    if (!confine(options, stage)) {
        perror("vsel-supervise: cannot enter the sandbox");
        _exit(EXIT_CANNOT_RUN);
    }
    execv(command[0], command);
    int code = errno;
    report_shortage(code);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", command[0], strerror(code));
    _exit(EXIT_CANNOT_RUN);
}

static void send_report(const struct supervisor *self)
{
    send(CONTROL_FD, &self->report, sizeof self->report, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static void note_excess(struct supervisor *self, enum excess excess, bool found)
{
    if (found && !self->report.excess)
        self->report.excess = (uint8_t)excess;
}

static void measure_scratch(struct supervisor *self)
{
    uint64_t bytes = 0, limit = self->options.scratch_bytes;
    for (size_t i = 0; i < self->tree.count; i++)
        bytes += proc_unlinked_bytes(self->tree.members[i]);
    note_excess(self, EXCESS_SCRATCH, bytes > limit || !stage_fits(self->stage, limit - bytes));
}

static void sample(struct supervisor *self)
{
    struct control_report *report = &self->report;
    struct rusage reaped;
    getrusage(RUSAGE_CHILDREN, &reaped);
    report->cpu_s = seconds(reaped.ru_utime) + seconds(reaped.ru_stime);
    report->memory_bytes = 0;

    uint64_t tasks = 0;
    self->is_asleep = true;
    for (size_t i = 0; i < self->tree.count; i++) {
        pid_t pid = self->tree.members[i];
        struct proc_stat stat;
        if (!proc_read_stat(pid, &stat))
            continue;
        double cpu_s = proc_cpu_s(pid);
        if (pid == report->pid)
            report->program_cpu_s = cpu_s;
        report->cpu_s += cpu_s + stat.reaped_cpu_s;
        report->memory_bytes += stat.memory_bytes;
        tasks += stat.threads;
        self->is_asleep &= stat.is_asleep;
    }

    uint64_t reaped_peak = (uint64_t)reaped.ru_maxrss * 1024;
    uint64_t peak = report->memory_bytes > reaped_peak ? report->memory_bytes : reaped_peak;
    if (peak > report->peak_bytes)
        report->peak_bytes = peak;
    note_excess(self, EXCESS_MEMORY, report->memory_bytes > self->options.memory_bytes);
    note_excess(self, EXCESS_TASKS, tasks > self->options.tasks);
}

/* The group covers what forks meanwhile; the tree covers what has left the group. */
static void signal_all(struct supervisor *self, int signal)
{
    kill(-self->report.pid, signal);
    tree_update(&self->tree, false);
    tree_signal(&self->tree, signal);
}

/* Returns whether any child is left. */
static bool reap(struct supervisor *self)
{
    for (;;) {
        siginfo_t child = {0};
        if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) < 0)
            return false;
        if (!child.si_pid)
            return true;
        bool is_program = !self->program_ended && child.si_pid == self->report.pid;
        if (is_program) /* while it is unreaped, nobody else can have its group's id */
            kill(-child.si_pid, SIGKILL);
        int status;
        waitpid(child.si_pid, &status, 0);
        if (is_program) {
            self->program_ended = true;
            self->report.wait_status = (uint16_t)status;
        }
    }
}

static void kill_all(struct supervisor *self)
{
    if (!self->program_ended) {
        kill(-self->report.pid, SIGKILL);
        kill(self->report.pid, SIGKILL);
        tree_signal(&self->tree, SIGKILL);
        waitid(P_PID, (id_t)self->report.pid, &(siginfo_t){0}, WEXITED | WNOWAIT);
    }
    while (reap(self)) {
        tree_update(&self->tree, true);
        tree_signal(&self->tree, SIGKILL);
        usleep(500);
    }
    self->tree.count = 0;
}

/* These two return false when the run must end. */
static bool take_order(struct supervisor *self)
{
    char order;
    if (recv(CONTROL_FD, &order, 1, 0) != 1)
        return false;
    self->suspended = order == CONTROL_SUSPEND;
    signal_all(self, self->suspended ? SIGSTOP : SIGCONT);
    return true;
}

static bool take_signal(struct supervisor *self, int signals)
{
    struct signalfd_siginfo info;
    if (read(signals, &info, sizeof info) != sizeof info || info.ssi_signo != SIGCHLD)
        return false;
    reap(self);
    return !self->program_ended;
}

static void watch(struct supervisor *self, int signals)
{
    struct pollfd events[] = {{.fd = CONTROL_FD, .events = POLLIN},
                              {.fd = signals, .events = POLLIN}};
    while (!self->report.excess) {
        double since_s = clock_now_s(), cpu_s = self->report.cpu_s;
        bool was_quiet = poll(events, 2, self->suspended ? -1 : SAMPLE_MS) == 0;
        if ((events[0].revents && !take_order(self)) ||
            (events[1].revents && !take_signal(self, signals)))
            return;
        if (!self->suspended)
            tree_update(&self->tree, false);
        sample(self);
        double passed_s = clock_now_s() - since_s;
        if (was_quiet && self->is_asleep && self->report.cpu_s - cpu_s < ASLEEP_SHARE * passed_s)
            self->report.asleep_s += passed_s;
        if (self->stage && ++self->samples % SAMPLES_PER_WALK == 0)
            measure_scratch(self);
        send_report(self);
    }
}

/* The paths to read take the place of the words that have been read. */
static struct options read_options(int argc, char **argv)
{
    struct options options = {.tasks = UINT32_MAX, .reads = argv + 1};
    for (int letter; (letter = getopt(argc, argv, "+m:t:s:g:fr:yi:")) > 0;) {
        uint64_t *number = letter == 'm'   ? &options.memory_bytes
                           : letter == 't' ? &options.tasks
                           : letter == 's' ? &options.scratch_bytes
                                           : NULL;
        if (number)
            *number = strtoull(optarg, NULL, 10);
        if (letter == 'r')
            options.reads[options.read_count++] = optarg;
        options.cgroups = letter == 'g' ? optarg : options.cgroups;
        options.wanted = letter == 'i' ? optarg : options.wanted;
        options.filters |= letter == 'f';
        options.yields |= letter == 'y';
    }
    options.command = argv + optind;
    return options;
}

static int listen_for_signals(void)
{
    sigset_t handled;
    sigemptyset(&handled);
    static const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaddset(&handled, numbers[i]);
    sigprocmask(SIG_BLOCK, &handled, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP}, NULL);
    return signalfd(-1, &handled, SFD_CLOEXEC);
}

static bool supervise(struct supervisor *self, int signals)
{
    struct control_report *report = &self->report;
    pid_t supervisor = getpid();
    report->pid = signals < 0 ? -1 : cgroup_fork(&self->group);
    if (report->pid == 0)
        become_program(&self->options, self->stage, supervisor);
    if (report->pid < 0) {
        report_shortage(errno);
        perror("vsel-supervise: cannot start a process");
        report->pid = 0;
        return false;
    }
    if (!self->options.yields) /* a group's leader cannot start a session */
        setpgid(report->pid, report->pid);
    signal(SIGPIPE, SIG_IGN);
    close(STDIN_FILENO);
    send_report(self);

    watch(self, signals);
    bool finished = self->program_ended;
    kill_all(self);
    if (finished && self->options.wanted && *self->options.wanted)
        report->collected_bytes = stage_collect(self->options.wanted, CONTROL_FD);
    int how = report->wait_status;
    note_excess(self, EXCESS_MEMORY, cgroup_ran_out_of_memory(&self->group));
    note_excess(self, EXCESS_SCRATCH, WIFSIGNALED(how) && WTERMSIG(how) == SIGXFSZ);
    sample(self);
    report->ended = true;
    return true;
}

int main(int argc, char **argv)
{
    struct supervisor self = {.options = read_options(argc, argv)};
    if (!*self.options.command || fcntl(CONTROL_FD, F_SETFD, FD_CLOEXEC) < 0) {
        fputs("vsel-supervise: only vseld runs this program\n", stderr);
        return EXIT_CANNOT_RUN;
    }
    int signals = listen_for_signals();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    tree_init(&self.tree);

    /* On a full disk, a program that reads a pipe goes without a folder. */
    self.stage = self.options.scratch_bytes ? stage_enter() : NULL;
    if (self.options.wanted && !self.stage) {
        perror("vsel-supervise: cannot make a folder under TMPDIR");
        return EXIT_CANNOT_RUN;
    }
    self.group = cgroup_make(self.options.cgroups, self.options.memory_bytes, self.options.tasks);
    bool ran = supervise(&self, signals);
    cgroup_remove(&self.group);
    if (self.stage)
        stage_remove(self.stage);
    send_report(&self);
    tree_done(&self.tree);
    return ran ? 0 : EXIT_CANNOT_RUN;
}
