/* One core that is lent, and the asker's processes on it. Only one of them works at a time. They
 * run in this daemon's sandbox and limits, and are paused whenever its own users want the core. */
#include "fleet/lending_internal.h"

#include "fleet/link.h"
#include "fleet/offer.h"

/* A core that the daemon's own users have had at so many beats in a row is taken back. */
enum { MOST_PAUSED_BEATS = 2 };

struct loan {
    struct core_request core; /* first, so that it leads back here */
    struct core_request_group group;
    struct link link;
    struct lending *lending;
    struct config *config; /* NULL until it is granted */
    GPtrArray *runs;
    struct guest_run *working; /* that the asker wants to work, or NULL */
    uint32_t last_run;
    unsigned paused_beats;
};

struct guest_run {
    struct loan *loan;
    uint32_t number;
    bool is_timed;
    struct process *process;
    GString *input;             /* that the process has not taken */
    uint64_t taken, told_taken; /* of its input */
    uint64_t sent, peer_taken;  /* of its output */
};

static const struct executor_ops *ops_of(const struct loan *loan)
{
    return loan->lending->executor->ops;
}

static void close_run(struct guest_run *run)
{
    struct loan *loan = run->loan;
    g_ptr_array_remove(loan->runs, run);
    loan->working = loan->working == run ? NULL : loan->working;
    g_clear_pointer(&run->process, ops_of(loan)->close);
    g_string_free(run->input, TRUE);
    g_free(run);
}

void loan_close(struct loan *loan)
{
    struct lending *lending = loan->lending;
    while (loan->runs->len)
        close_run(loan->runs->pdata[0]);
    g_ptr_array_unref(loan->runs);
    core_request_release(&loan->core);
    g_clear_pointer(&loan->config, config_unref);
    g_queue_remove(&lending->loans, loan);
    link_close(&loan->link);
    lending_review(lending);
}

static void recall(struct loan *loan)
{
    loan->lending->health->counts[FLEET_RECALLED]++;
    loan_close(loan);
}

/* `report` has its news already, if there is any. */
static void send_report(struct guest_run *run, Peer__Report report)
{
    struct process_usage usage =
        run->process ? ops_of(run->loan)->usage(run->process) : (struct process_usage){0};
    report.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&peer__report__descriptor);
    report.run = run->number;
    report.taken = run->told_taken = run->taken;
    report.cpu_s = usage.cpu_s;
    report.asleep_s = usage.asleep_s;
    report.peak_bytes = usage.peak_bytes;
    link_send(&run->loan->link, LINK_NOTE(REPORT, report, &report));
}

static void fail(struct guest_run *run, const char *why)
{
    send_report(run,
                (Peer__Report){.news_case = PEER__REPORT__NEWS_FAILURE, .failure = (char *)why});
    close_run(run);
}

static void fill(void *owner, GString *out, size_t bytes)
{
    struct guest_run *run = owner;
    bytes = MIN(bytes, run->input->len);
    g_string_append_len(out, run->input->str, (gssize)bytes);
    g_string_erase(run->input, 0, (gssize)bytes);
    run->taken += bytes;
    if (run->taken - run->told_taken >= LINK_WINDOW_BYTES / 4)
        send_report(run, (Peer__Report){0});
}

static void pace_output(const struct guest_run *run)
{
    ops_of(run->loan)->set_heard(run->process, run->sent < run->peer_taken + LINK_WINDOW_BYTES);
}

static void on_output(void *owner, const char *bytes, size_t length)
{
    struct guest_run *run = owner;
    send_report(run, (Peer__Report){.news_case = PEER__REPORT__NEWS_OUTPUT,
                                    .output = {length, (uint8_t *)bytes}});
    run->sent += length;
    if (run->sent >= run->peer_taken + LINK_WINDOW_BYTES)
        pace_output(run);
}

/* A limit of this machine says nothing about the solver, and is no trouble either. */
static void on_ended(void *owner, const struct process_end *end)
{
    struct guest_run *run = owner;
    if (end->exit_status < 0) {
        fail(run, "");
        return;
    }
    Peer__Exit exit = PEER__EXIT__INIT;
    exit.status = end->exit_status;
    exit.diagnostics = (char *)end->diagnostics;
    exit.collected_bytes = end->collected_bytes;
    send_report(run, (Peer__Report){.news_case = PEER__REPORT__NEWS_EXIT, .exit = &exit});
    close_run(run);
}

static bool take_start(struct loan *loan, const Peer__Start *start)
{
    static const struct process_events events = {fill, on_output, on_ended};
    if (start->run != ++loan->last_run || loan->runs->len == LINK_MAX_RUNS || !start->memory_bytes)
        return false;
    struct guest_run *run = g_new(struct guest_run, 1);
    *run = (struct guest_run){loan, start->run, start->is_timed, .input = g_string_new(NULL)};
    g_ptr_array_add(loan->runs, run);

    const struct settings *settings = &loan->config->settings;
    struct process_limits limits = {
        MIN(start->memory_bytes, settings_run_memory_bytes(settings, 0)),
        settings->max_output_mib * MIB, .user = GUEST_USER};
    struct error error;
    g_auto(GStrv) command = offer_admit(loan->config, start, &limits.stage, &error);
    if (!command || ops_of(loan)->start(loan->lending->executor, command, limits, &events, run,
                                        &run->process, &error) < 0)
        fail(run, error.message);
    else
        ops_of(loan)->set_suspended(run->process, true);
    return true;
}

static void set_working(struct loan *loan, struct guest_run *run)
{
    if (loan->working && (loan->working != run || !loan->core.granted))
        ops_of(loan)->set_suspended(loan->working->process, true);
    loan->working = run;
    if (run && loan->core.granted)
        ops_of(loan)->write(run->process);
}

static bool take_order(struct guest_run *run, const Peer__Order *order)
{
    struct loan *loan = run->loan;
    if (order->taken > run->sent || run->input->len + order->input.len > LINK_WINDOW_BYTES)
        return false;
    if (order->state == PEER__ORDER__STATE__CLOSE) {
        close_run(run);
        return true;
    }
    if (run->taken + run->input->len + order->input.len >
        loan->config->settings.max_input_mib * MIB) {
        fail(run, "the input is larger than its limit max_input_mib");
        return true;
    }
    g_string_append_len(run->input, (const char *)order->input.data, (gssize)order->input.len);
    if (order->taken > run->peer_taken) {
        run->peer_taken = order->taken;
        pace_output(run);
    }
    if (order->state == PEER__ORDER__STATE__WORK) {
        set_working(loan, run);
    } else if (loan->working == run) {
        set_working(loan, NULL);
        send_report(run, (Peer__Report){0});
    }
    return true;
}

static void on_core_change(struct core_request *core)
{
    struct loan *loan = (struct loan *)core;
    loan->paused_beats = 0;
    if (!core->granted && loan->working && loan->working->is_timed)
        recall(loan);
    else
        set_working(loan, loan->working);
}

static void take_ask(struct loan *loan)
{
    struct lending *lending = loan->lending;
    if (!lending->config || !core_scheduler_has_idle_core(lending->scheduler)) {
        loan_close(loan);
        return;
    }
    loan->config = config_ref(lending->config);
    loan->core = (struct core_request){&loan->group, PRIORITY_GUEST, on_core_change,
                                       .requester.usage = &lending->usage};
    core_scheduler_add(lending->scheduler, &loan->core, 1);
    lending->health->counts[FLEET_LENT]++;
    g_auto(GStrv) solvers = offer_list(loan->config);
    Peer__Grant grant = PEER__GRANT__INIT;
    grant.n_solvers = g_strv_length(solvers);
    grant.solvers = solvers;
    link_send(&loan->link, LINK_NOTE(GRANT, grant, &grant));
}

/* An order may cross the report of its run's end. */
static bool on_note(void *owner, const Peer__Note *note)
{
    struct loan *loan = owner;
    if (!loan->config && note->body_case == PEER__NOTE__BODY_ASK) {
        take_ask(loan);
        return true;
    }
    if (loan->config && note->body_case == PEER__NOTE__BODY_PROBE) {
        if (loan->working)
            send_report(loan->working, (Peer__Report){0});
        link_send(&loan->link, LINK_NOTE(PROBE, probe, note->probe));
        return true;
    }
    if (loan->config && note->body_case == PEER__NOTE__BODY_START)
        return take_start(loan, note->start);
    if (!loan->config || note->body_case != PEER__NOTE__BODY_ORDER)
        return false;
    for (size_t i = 0; i < loan->runs->len; i++)
        if (((struct guest_run *)loan->runs->pdata[i])->number == note->order->run)
            return take_order(loan->runs->pdata[i], note->order);
    return note->order->run <= loan->last_run;
}

static void on_beat(void *owner)
{
    struct loan *loan = owner;
    double limit_s = loan->config->settings.timeout_s;
    if (!loan->core.granted && ++loan->paused_beats == MOST_PAUSED_BEATS)
        recall(loan);
    else if (loan->working && limit_s > 0 &&
             ops_of(loan)->usage(loan->working->process).cpu_s > limit_s)
        fail(loan->working, "it took longer than its limit timeout_s");
    else if (loan->working)
        send_report(loan->working, (Peer__Report){0});
}

static void on_broken(void *owner, const char *why)
{
    struct loan *loan = owner;
    if (why)
        health_report(loan->lending->health, TROUBLE_ASKER,
                      "the daemon %s, which asked for a core, %s", loan->link.host, why);
    loan_close(loan);
}

void loan_open(struct lending *lending, const struct parcel *ask)
{
    static const struct link_events events = {on_note, on_beat, on_broken};
    struct loan *loan = g_new(struct loan, 1);
    *loan = (struct loan){.lending = lending, .runs = g_ptr_array_new()};
    g_queue_push_tail(&lending->loans, loan);
    link_open(&loan->link, lending->timer.loop, lending->broker, &events, loan);
    link_receive(&loan->link, ask);
    if (link_is_open(&loan->link) && !loan->config)
        loan_close(loan);
}
