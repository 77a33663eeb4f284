/* One supervised program of the process pool: its pipes, its limits and what it has used. */
#include "base/log.h"
#include "base/state_machine.h"
#include "exec/proc.h"
#include "exec/process_pool_internal.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 * 1024, MAX_DIAGNOSTICS_KEPT = 4096 };

static void on_watch_closed(uv_handle_t *handle)
{
    struct process *process = handle->data;
    if (--process->open_watches)
        return;
    const struct spawned *spawned = &process->spawned;
    const int fds[] = {spawned->input, spawned->output, spawned->diagnostics,
                       spawned->control_socket, spawned->pidfd};
    for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
        close(fds[i]);
    g_string_free(process->unwritten, TRUE);
    g_string_free(process->diagnostics, TRUE);
    g_free(process);
}

static void set_state(struct process *process, enum process_state state)
{
    static const struct state_info states[] = {
        [PROCESS_STARTING] = {"starting", TO(PROCESS_RUNNING)},
        [PROCESS_RUNNING] = {"running", TO(PROCESS_SUSPENDED) | TO(PROCESS_ENDING)},
        [PROCESS_SUSPENDED] = {"suspended", TO(PROCESS_RUNNING) | TO(PROCESS_ENDING)},
        [PROCESS_ENDING] = {"ending", TO(PROCESS_ENDED) | TO(PROCESS_ABANDONED)},
        [PROCESS_ENDED] = {"ended", TO(PROCESS_GONE)},
        [PROCESS_ABANDONED] = {"abandoned", TO(PROCESS_GONE)},
        [PROCESS_GONE] = {"gone", 0},
    };
    static const struct state_machine machine = {"process", states};
    char subject[96] = "";
    if (log_is_debugging())
        g_snprintf(subject, sizeof subject, "%s, pid %d", process->name, process->spawned.pid);
    state_move(&machine, process->state, state, process->limits.request, subject);
    process->state = state;
    for (size_t i = 0; state == PROCESS_GONE && i < WATCH_COUNT; i++)
        uv_close((uv_handle_t *)&process->watches[i], on_watch_closed);
}

static bool is_alive(const struct process *process)
{
    return process->state == PROCESS_RUNNING || process->state == PROCESS_SUSPENDED;
}

void process_stop(struct process *process, enum run_status cause)
{
    if (is_alive(process))
        set_state(process, PROCESS_ENDING);
    if (process->cause == RUN_CRASH)
        process->cause = cause;
    shutdown(process->spawned.control_socket, SHUT_WR);
    for (size_t i = 0; i < WATCH_EXIT; i++)
        uv_poll_stop(&process->watches[i]);
}

/* A supervisor that ends with an order unread leaves one error ahead of its last report. */
void process_read_reports(struct process *process)
{
    struct control_report report;
    ssize_t got;
    do {
        got = recv(process->spawned.control_socket, &report, sizeof report, 0);
        if (got != sizeof report)
            continue;
        if (report.start_error)
            process->start_error = report.start_error;
        else
            process->report = report;
    } while (got == sizeof report || (got < 0 && errno == ECONNRESET));
}

/* Returns whether there may be more to read. */
static bool read_once(struct process *process, enum watch watch)
{
    if (!process->events || process->cause != RUN_CRASH)
        return false;
    char bytes[CHUNK_BYTES];
    bool is_output = watch == WATCH_OUTPUT;
    ssize_t got = read(is_output ? process->spawned.output : process->spawned.diagnostics, bytes,
                       sizeof bytes);
    if (got <= 0) {
        if (got == 0 || errno != EAGAIN)
            uv_poll_stop(&process->watches[watch]);
        return false;
    }

    process->output_bytes += (size_t)got;
    if (process->output_bytes > process->limits.output_bytes)
        process_stop(process, RUN_OUTPUT_LIMIT);
    else if (is_output)
        process->events->output(process->owner, bytes, (size_t)got);
    else if (process->diagnostics->len < MAX_DIAGNOSTICS_KEPT)
        g_string_append_len(process->diagnostics, bytes, MIN(got, MAX_DIAGNOSTICS_KEPT));
    return true;
}

static void on_readable(uv_poll_t *watch, int status, int events)
{
    (void)status, (void)events;
    struct process *process = watch->data;
    read_once(process, (enum watch)(watch - process->watches));
}

/* Returns whether there may be more to write. If the program has stopped reading, its exit will
 * tell why. */
static bool write_once(struct process *process)
{
    GString *unwritten = process->unwritten;
    if (!unwritten->len)
        process->events->fill(process->owner, unwritten, CHUNK_BYTES);
    bool more = unwritten->len >= CHUNK_BYTES || process->has_backlog;
    ssize_t written =
        unwritten->len ? write(process->spawned.input, unwritten->str, unwritten->len) : 0;
    if (written <= 0)
        return written < 0 && errno == EAGAIN;
    g_string_erase(unwritten, 0, written);
    return more || unwritten->len;
}

static void on_writable(uv_poll_t *watch, int status, int events)
{
    (void)events;
    struct process *process = watch->data;
    process->has_backlog = status == 0 && write_once(process);
    if (!process->has_backlog)
        uv_poll_stop(watch);
}

static char *describe_end(const struct process *process)
{
    int status = process->report.wait_status;
    if (process->cause == RUN_OUTPUT_LIMIT)
        return g_strdup("wrote more than the limit max_output_mib");
    if (process->report.excess == EXCESS_TASKS)
        return g_strdup("had more processes and threads than the limit max_processes");
    if (process->report.excess == EXCESS_SCRATCH)
        return g_strdup("wrote more into its folder than the limit max_scratch_mib");
    if (process->report.excess == EXCESS_MEMORY)
        return g_strdup_printf("used more than %" G_GUINT64_FORMAT " MiB",
                               process->limits.memory_bytes >> 20);
    if (process->cause != RUN_CRASH)
        return g_strdup("needed more memory than the setting memory_mib left it");
    if (process->start_error)
        return g_strdup_printf("could not be started: %s", g_strerror(process->start_error));
    if (!process->report.ended)
        return g_strdup("lost its supervisor");
    if (WIFSIGNALED(status))
        return g_strdup_printf("ended by signal %d", WTERMSIG(status));
    return g_strdup_printf("exited with status %d", WEXITSTATUS(status));
}

static void on_exit_watch(uv_poll_t *watch, int status, int events)
{
    (void)status, (void)events;
    struct process *process = watch->data;
    waitpid(process->spawned.pid, NULL, 0);
    uv_poll_stop(watch);
    g_queue_unlink(&process->pool->processes, &process->link);
    process_read_reports(process);
    if (process->start_error && process->tenant) {
        pool_note_refusal(process->pool, process->start_error);
        process->tenant->events->lost(process->tenant, process->owner, LOSS_UNSTARTED);
    }
    while (read_once(process, WATCH_DIAGNOSTICS) || read_once(process, WATCH_OUTPUT))
        continue;
    process_stop(process, process->report.excess ? RUN_MEMOUT : RUN_CRASH);

    const struct process_events *owner_events = g_steal_pointer(&process->events);
    if (owner_events) {
        g_autofree char *detail = describe_end(process);
        int how = process->report.wait_status;
        bool killed = !process->report.ended ||
                      (WIFSIGNALED(how) && (WTERMSIG(how) == SIGKILL || WTERMSIG(how) == SIGTERM));
        bool exited = process->report.ended && process->cause == RUN_CRASH && WIFEXITED(how);
        owner_events->ended(process->owner, &(struct process_end){process->cause, killed, detail,
                                                                  process->diagnostics->str,
                                                                  exited ? WEXITSTATUS(how) : -1,
                                                                  process->report.collected_bytes});
    }
    set_state(process, process->state == PROCESS_ABANDONED ? PROCESS_GONE : PROCESS_ENDED);
}

int process_start(struct executor *executor, char *const *command, struct process_limits limits,
                  const struct process_events *events, void *owner, struct process **out,
                  struct error *error)
{
    struct process_pool *pool = (struct process_pool *)executor;
    struct spawned spawned;
    int r = process_pool_has_room(pool) ? spawn_supervised(pool->supervisor, pool->sandbox, command,
                                                           limits, &spawned, error)
                                        : -EMFILE;
    if (r < 0) {
        pool_note_refusal(pool, -r);
        *error = executor->refusal;
        return -EBUSY;
    }

    struct process *process = g_new(struct process, 1);
    g_autofree char *name = g_path_get_basename(command[0]);
    *process = (struct process){
        .name = g_intern_string(name),
        .pool = pool,
        .link.data = process,
        .events = events,
        .owner = owner,
        .limits = limits,
        .spawned = spawned,
        .open_watches = WATCH_COUNT,
        .unwritten = g_string_new(NULL),
        .diagnostics = g_string_new(NULL),
        .cause = RUN_CRASH,
    };
    const int fds[] = {spawned.input, spawned.output, spawned.diagnostics, spawned.pidfd};
    for (size_t i = 0; i < WATCH_COUNT; i++) {
        if (uv_poll_init(pool->timer.loop, &process->watches[i], fds[i]) < 0)
            abort(); /* only for lack of kernel memory */
        process->watches[i].data = process;
    }
    uv_poll_start(&process->watches[WATCH_OUTPUT], UV_READABLE, on_readable);
    uv_poll_start(&process->watches[WATCH_DIAGNOSTICS], UV_READABLE, on_readable);
    uv_poll_start(&process->watches[WATCH_EXIT], UV_READABLE, on_exit_watch);

    g_queue_push_tail_link(&pool->processes, &process->link);
    set_state(process, PROCESS_RUNNING);
    pool_watch_memory(pool);
    *out = process;
    return 0;
}

void process_adopt(struct process *process, const struct process_events *events, void *owner,
                   struct process_limits limits)
{
    process->limits.user = limits.user;
    process->limits.request = limits.request;
    process->events = events;
    process->owner = owner;
}

void process_set_tenant(struct process *process, struct tenant *tenant, unsigned losses)
{
    process->tenant = tenant;
    process->losses = losses;
}

bool process_is_ending(const struct process *process)
{
    return process->cause != RUN_CRASH;
}

void process_rest(struct process *process)
{
    process->resting_checks = 1;
}

void process_write(struct process *process)
{
    process->resting_checks = 0;
    process_set_suspended(process, false);
    process->output_bytes = 0;
    process->has_backlog = process->events && process->cause == RUN_CRASH && write_once(process);
    if (process->has_backlog)
        uv_poll_start(&process->watches[WATCH_INPUT], UV_WRITABLE, on_writable);
}

void process_set_heard(struct process *process, bool heard)
{
    if (heard && process->cause == RUN_CRASH && process->events)
        uv_poll_start(&process->watches[WATCH_OUTPUT], UV_READABLE, on_readable);
    else
        uv_poll_stop(&process->watches[WATCH_OUTPUT]);
}

void process_set_suspended(struct process *process, bool suspended)
{
    if (process->state != (suspended ? PROCESS_RUNNING : PROCESS_SUSPENDED))
        return;
    set_state(process, suspended ? PROCESS_SUSPENDED : PROCESS_RUNNING);
    char order = suspended ? CONTROL_SUSPEND : CONTROL_RESUME;
    send(process->spawned.control_socket, &order, 1, MSG_NOSIGNAL);
    pool_watch_memory(process->pool);
}

struct process_usage process_usage(struct process *process)
{
    if (!process->measured) /* after that, the pool's timer reads them often enough */
        process_read_reports(process);
    const struct control_report *report = &process->report;
    struct process_usage usage = {report->cpu_s, report->peak_bytes, report->asleep_s};
    if (report->pid && !report->ended) { /* the last report is too old for a short run */
        double since_s = proc_cpu_s(report->pid) - report->program_cpu_s;
        uint64_t peak_bytes = process->measured ? 0 : proc_peak_bytes(report->pid);
        process->measured = true; /* for its later checks, the reports are near enough */
        usage.cpu_s += MAX(since_s, 0);
        process->peak_bytes = MAX(process->peak_bytes, peak_bytes);
    }
    usage.peak_bytes = MAX(usage.peak_bytes, process->peak_bytes);
    return usage;
}

void process_close(struct process *process)
{
    process->events = NULL;
    process->tenant = NULL;
    process_stop(process, RUN_CENSORED);
    set_state(process, process->state == PROCESS_ENDED ? PROCESS_GONE : PROCESS_ABANDONED);
}
