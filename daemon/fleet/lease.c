#include "fleet/lease.h"

#include "base/clock.h"
#include "fleet/offer.h"

#include <math.h>

enum { MOST_SOLVERS = 256 };

/* A worker is too slow if its runs get less than this share of a core over this time. A run that
 * sleeps has all that it wants. */
#define LEAST_SHARE 0.4
#define JUDGED_OVER_S 2.0

#define CONFIRMED_S 0.1 /* and two round trips */

struct remote_run {
    struct lease *lease;
    uint32_t number;
    const char *name;                    /* of its configuration */
    const struct process_events *events; /* NULL once it has ended */
    void *owner;
    struct tenant *tenant;

    bool works;
    double counted_s;    /* when the time that it works was last added up */
    double unreported_s; /* of that time, since its last report */
    struct process_usage usage;
    double worked_s, served_s; /* as reported since the worker's speed was last judged */

    GString *unsent;
    bool may_fill;
    uint64_t sent, peer_taken;     /* of its input */
    uint64_t taken, told_taken;    /* of its output */
    uint64_t output_limit, output; /* since the last write */
};

static struct remote_run *run_of(struct process *process)
{
    return (struct remote_run *)process;
}

static void count_time(struct remote_run *run)
{
    double now_s = clock_now_s(), worked_s = run->works ? now_s - run->counted_s : 0;
    run->unreported_s += worked_s;
    run->counted_s = now_s;
}

static void send_order(struct remote_run *run, Peer__Order__State state, size_t bytes)
{
    Peer__Order order = PEER__ORDER__INIT;
    order.run = run->number;
    order.state = state;
    order.input = (ProtobufCBinaryData){bytes, (uint8_t *)run->unsent->str};
    order.taken = run->told_taken = run->taken;
    link_send(&run->lease->link, LINK_NOTE(ORDER, order, &order));
    g_string_erase(run->unsent, 0, (gssize)bytes);
    run->sent += bytes;
}

/* Sends as much input as the worker has room for. With `must_tell`, it sends an order even if there
 * is none. */
static void send_input(struct remote_run *run, bool must_tell)
{
    Peer__Order__State state = run->works ? PEER__ORDER__STATE__WORK : PEER__ORDER__STATE__SUSPEND;
    while (run->events && run->sent + LINK_CHUNK_BYTES <= run->peer_taken + LINK_WINDOW_BYTES) {
        if (!run->unsent->len && run->may_fill) {
            run->events->fill(run->owner, run->unsent, LINK_CHUNK_BYTES);
            run->may_fill = run->unsent->len >= LINK_CHUNK_BYTES;
        }
        if (!run->unsent->len)
            break;
        send_order(run, state, MIN(run->unsent->len, LINK_CHUNK_BYTES));
        must_tell = false;
    }
    if (must_tell)
        send_order(run, state, 0);
}

static void set_suspended(struct process *process, bool suspended)
{
    struct remote_run *run = run_of(process);
    count_time(run);
    run->works = !suspended;
    send_input(run, true);
}

static void write_input(struct process *process)
{
    run_of(process)->may_fill = true;
    run_of(process)->output = 0;
    set_suspended(process, false);
}

static void rest(struct process *process)
{
    set_suspended(process, true);
}

static void set_tenant(struct process *process, struct tenant *tenant, unsigned losses)
{
    (void)losses;
    run_of(process)->tenant = tenant;
}

/* A report comes with each beat and with all output. In between, the run is taken to be busy. */
static struct process_usage usage(struct process *process)
{
    struct remote_run *run = run_of(process);
    count_time(run);
    return (struct process_usage){run->usage.cpu_s + fmin(run->unreported_s, LINK_BEAT_MS / 1000.0),
                                  run->usage.peak_bytes, run->usage.asleep_s};
}

static void close_run(struct process *process)
{
    struct remote_run *run = run_of(process);
    send_order(run, PEER__ORDER__STATE__CLOSE, 0);
    g_ptr_array_remove(run->lease->runs, run);
    g_string_free(run->unsent, TRUE);
    g_free(run);
}

const struct executor_ops lease_ops = {.set_tenant = set_tenant,
                                       .write = write_input,
                                       .rest = rest,
                                       .set_suspended = set_suspended,
                                       .usage = usage,
                                       .close = close_run};

struct process *lease_start(struct lease *lease, const struct launch *launch,
                            struct process_limits limits, bool is_timed,
                            const struct process_events *events, void *owner)
{
    if (lease->runs->len == LINK_MAX_RUNS)
        return NULL;
    struct remote_run *run = g_new(struct remote_run, 1);
    *run = (struct remote_run){lease,
                               ++lease->last_run,
                               launch->configuration->name,
                               events,
                               owner,
                               .unsent = g_string_new(NULL),
                               .may_fill = true,
                               .output_limit = limits.output_bytes};
    g_ptr_array_add(lease->runs, run);
    struct wish wish;
    wish_init(&wish, launch);
    wish.start.run = run->number;
    wish.start.memory_bytes = limits.memory_bytes;
    wish.start.is_timed = is_timed;
    link_send(&lease->link, LINK_NOTE(START, start, &wish.start));
    wish_done(&wish);
    return (struct process *)run;
}

static void fail(struct remote_run *run, const char *why)
{
    if (*why)
        health_report(run->lease->health, TROUBLE_WORKER,
                      "the worker %s did not run %s, so that was run here: %s",
                      run->lease->link.host, run->name, why);
    run->tenant->events->lost(run->tenant, run->owner, LOSS_FAILED_AWAY);
}

static void take_output(struct remote_run *run, ProtobufCBinaryData bytes)
{
    run->output += bytes.len;
    if (run->output > run->output_limit)
        fail(run, "");
    else if (bytes.len)
        run->events->output(run->owner, (const char *)bytes.data, bytes.len);
}

static void take_exit(struct remote_run *run, const Peer__Exit *exit)
{
    g_autofree char *detail = g_strdup_printf("exited with status %d", exit->status);
    const struct process_events *events = g_steal_pointer(&run->events);
    events->ended(run->owner, &(struct process_end){RUN_CRASH, false, detail, exit->diagnostics,
                                                    exit->status, exit->collected_bytes});
}

static bool is_time(double seconds)
{
    return seconds >= 0 && seconds < 1e9;
}

/* The run and the lease may be gone when this returns. */
static bool take_report(struct remote_run *run, const Peer__Report *report)
{
    if (report->taken > run->sent || !is_time(report->cpu_s) || !is_time(report->asleep_s) ||
        report->peak_bytes > INT64_MAX)
        return false;
    count_time(run);
    run->worked_s += run->unreported_s;
    run->served_s += report->cpu_s + report->asleep_s - run->usage.cpu_s - run->usage.asleep_s;
    run->unreported_s = 0;
    run->usage = (struct process_usage){report->cpu_s, report->peak_bytes, report->asleep_s};
    run->peer_taken = MAX(run->peer_taken, report->taken);
    run->taken += report->news_case == PEER__REPORT__NEWS_OUTPUT ? report->output.len : 0;
    send_input(run, run->taken - run->told_taken >= LINK_WINDOW_BYTES / 4);
    if (report->news_case == PEER__REPORT__NEWS_OUTPUT)
        take_output(run, report->output);
    else if (report->news_case == PEER__REPORT__NEWS_EXIT)
        take_exit(run, report->exit);
    else if (report->news_case == PEER__REPORT__NEWS_FAILURE)
        fail(run, report->failure);
    return true;
}

static bool take_grant(struct lease *lease, const Peer__Grant *grant)
{
    if (lease->solvers || grant->n_solvers > MOST_SOLVERS)
        return false;
    lease->solvers = g_new0(char *, grant->n_solvers + 1);
    for (size_t i = 0; i < grant->n_solvers; i++)
        lease->solvers[i] = g_strdup(grant->solvers[i]);
    lease->round_trip_s = clock_now_s() - lease->asked_s;
    lease->events->granted(lease->owner, lease);
    return true;
}

/* A report may cross the order that closes its run. */
static bool on_note(void *owner, const Peer__Note *note)
{
    struct lease *lease = owner;
    if (note->body_case == PEER__NOTE__BODY_GRANT)
        return take_grant(lease, note->grant);
    if (note->body_case == PEER__NOTE__BODY_PROBE && lease->is_probing) {
        lease->is_probing = false;
        lease->probed_s = clock_now_s();
        return true;
    }
    if (note->body_case != PEER__NOTE__BODY_REPORT)
        return false;
    for (size_t i = 0; i < lease->runs->len; i++) {
        struct remote_run *run = lease->runs->pdata[i];
        if (run->number == note->report->run && run->events)
            return take_report(run, note->report);
    }
    return note->report->run <= lease->last_run;
}

static void on_broken(void *owner, const char *why)
{
    struct lease *lease = owner;
    lease->events->ended(lease->owner, lease, why);
}

/* The time since a run's last report is left out, unless that report is overdue. */
static void on_beat(void *owner)
{
    struct lease *lease = owner;
    struct remote_run **runs = (struct remote_run **)lease->runs->pdata;
    double worked_s = 0, served_s = 0;
    for (size_t i = 0; i < lease->runs->len; i++) {
        count_time(runs[i]);
        worked_s += runs[i]->worked_s + fmax(runs[i]->unreported_s - LINK_BEAT_MS / 1000.0, 0);
        served_s += runs[i]->served_s;
    }
    if (worked_s < JUDGED_OVER_S)
        return;
    for (size_t i = 0; i < lease->runs->len; i++)
        runs[i]->worked_s = runs[i]->served_s = 0;
    double share = served_s / worked_s;
    g_autofree char *why =
        g_strdup_printf("said that it was idle, but gave a run only %.0f%% of a core", 100 * share);
    if (share < LEAST_SHARE)
        on_broken(lease, why);
}

struct lease *lease_ask(uv_loop_t *loop, struct broker *broker, struct health *health,
                        const struct lease_events *events, void *owner)
{
    static const struct link_events link_events = {on_note, on_beat, on_broken};
    struct lease *lease = g_new(struct lease, 1);
    *lease = (struct lease){.health = health,
                            .events = events,
                            .owner = owner,
                            .asked_s = clock_now_s(),
                            .runs = g_ptr_array_new()};
    link_open(&lease->link, loop, broker, &link_events, lease);
    link_send(&lease->link, LINK_NOTE(ASK, ask, &(Peer__Ask)PEER__ASK__INIT));
    return lease;
}

bool lease_has_solver(const struct lease *lease, const struct solver *solver)
{
    g_autofree char *name = offer_name(solver);
    return g_strv_contains((const char *const *)lease->solvers, name);
}

bool lease_is_confirmed(struct lease *lease)
{
    if (clock_now_s() < lease->probed_s + CONFIRMED_S + 2 * lease->round_trip_s)
        return true;
    if (!lease->is_probing)
        link_send(&lease->link, LINK_NOTE(PROBE, probe, &(Peer__Probe)PEER__PROBE__INIT));
    lease->is_probing = true;
    return false;
}

void lease_close(struct lease *lease)
{
    g_assert(!lease->runs->len);
    g_ptr_array_unref(lease->runs);
    g_strfreev(lease->solvers);
    link_close(&lease->link);
}
