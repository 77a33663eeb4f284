#include "race/attempt.h"

#include "base/clock.h"
#include "base/state_machine.h"

#include <float.h>

#define TO_NEXT_ROUND (TO(ATTEMPT_WAITING) | TO(ATTEMPT_EXCLUDED))
#define TO_NO_PROCESS (TO(ATTEMPT_WAITING) | TO(ATTEMPT_POSTPONED) | TO(ATTEMPT_UNSTARTABLE))

static const struct state_info states[] = {
    [ATTEMPT_EXCLUDED] = {"excluded", TO_NEXT_ROUND},
    [ATTEMPT_WAITING] = {"waiting", TO(ATTEMPT_RUNNING) | TO_NEXT_ROUND},
    [ATTEMPT_POSTPONED] = {"postponed", TO(ATTEMPT_RUNNING) | TO_NEXT_ROUND},
    [ATTEMPT_UNSTARTABLE] = {"unstartable", TO_NEXT_ROUND},
    [ATTEMPT_RUNNING] = {"running", TO(ATTEMPT_SUSPENDED) | TO(ATTEMPT_FINISHED) | TO_NO_PROCESS},
    [ATTEMPT_SUSPENDED] = {"suspended", TO(ATTEMPT_RUNNING) | TO(ATTEMPT_FINISHED) | TO_NO_PROCESS},
    [ATTEMPT_FINISHED] = {"finished", TO_NEXT_ROUND},
};

static void set_state(struct attempt *attempt, enum attempt_state state)
{
    static const struct state_machine machine = {"attempt", states};
    state_move(&machine, attempt->state, state, attempt->context->limits.request,
               attempt->configuration->name);
    attempt->state = state;
}

int race_context_start(const struct race_context *context, char *const *command,
                       const struct process_events *events, void *owner, struct process **out,
                       struct error *error)
{
    *out = context->warm_pool
               ? warm_pool_take(context->warm_pool, command, context->limits, context->usage)
               : NULL;
    if (!*out)
        return context->executor->ops->start(context->executor, command, context->limits, events,
                                             owner, out, error);
    process_adopt(*out, events, owner, context->limits);
    return 0;
}

void attempt_init(struct attempt *attempt, struct race_context *context,
                  const struct configuration *configuration)
{
    *attempt = (struct attempt){context, configuration, .ops = context->executor->ops,
                                .state = ATTEMPT_WAITING};
}

void attempt_kill(struct attempt *attempt)
{
    g_clear_pointer(&attempt->process, attempt->ops->close);
    g_clear_pointer(&attempt->work, attempt->context->driver->forget);
    attempt->earlier_cpu_s = 0;
    attempt->lease = NULL;
}

void attempt_done(struct attempt *attempt)
{
    attempt_kill(attempt);
    answer_clear(&attempt->answer);
}

static void start_over(struct attempt *attempt, enum attempt_state state)
{
    answer_clear(&attempt->answer);
    attempt->used_s = attempt->checked_from_s = 0;
    set_state(attempt, state);
}

void attempt_retry(struct attempt *attempt)
{
    g_array_append_val(attempt->context->runs, attempt->run);
    attempt->retries++;
    start_over(attempt, ATTEMPT_WAITING);
}

void attempt_enter(struct attempt *attempt, const struct candidate *candidate, bool excluded)
{
    attempt->candidate = candidate;
    attempt->retries = attempt->displacements = 0;
    attempt->has_moved = attempt->stays_here = false;
    attempt->failed_on = NULL;
    attempt->displaced_s = attempt->back_at_s = attempt->refused_since_s = 0;
    start_over(attempt, excluded ? ATTEMPT_EXCLUDED : ATTEMPT_WAITING);
    if (attempt->process && !excluded && !attempt->context->driver->can_serve(attempt))
        attempt_kill(attempt);
}

double attempt_used_s(const struct attempt *attempt)
{
    bool running = attempt->state == ATTEMPT_RUNNING;
    return attempt->used_s + (running ? clock_now_s() - attempt->running_since_s : 0);
}

void attempt_begin_checking(struct attempt *attempt)
{
    attempt->checked_from_s = MAX(attempt_used_s(attempt), DBL_MIN);
}

/* Call before the attempt enters or leaves ATTEMPT_RUNNING. */
static void read_clock(struct attempt *attempt)
{
    attempt->used_s = attempt_used_s(attempt);
    attempt->running_since_s = clock_now_s();
}

static void measure(struct attempt *attempt)
{
    struct process_usage usage =
        attempt->process ? attempt->ops->usage(attempt->process) : (struct process_usage){0};
    attempt->run = (struct run){
        .solver = attempt->configuration->name,
        .version = attempt->configuration->solver->version,
        .flags = attempt->configuration->all_flags,
        .status = attempt->answer.status,
        .cpu_s = MAX(usage.cpu_s - attempt->earlier_cpu_s, 0),
        .wall_s = attempt->used_s,
        .peak_bytes = usage.peak_bytes,
        .launch_probability = 1,
        .host = attempt->lease ? attempt->lease->link.host : NULL,
    };
    attempt->earlier_cpu_s = usage.cpu_s;
}

void attempt_stop(struct attempt *attempt, enum run_status status)
{
    if (!attempt_is_working(attempt))
        return;
    read_clock(attempt);
    set_state(attempt, ATTEMPT_FINISHED);
    attempt->total_s += attempt->used_s;
    const struct driver *driver = attempt->context->driver;
    if (attempt->answer.status == RUN_CENSORED && attempt->work && driver->cut_short)
        driver->cut_short(attempt);
    if (attempt->answer.status == RUN_CENSORED)
        attempt->answer.status = status;
    measure(attempt);

    if (attempt->process && driver->lives_on && driver->lives_on(attempt))
        attempt->ops->rest(attempt->process);
    else
        attempt_kill(attempt);
}

void attempt_postpone(struct attempt *attempt)
{
    struct race_context *context = attempt->context;
    double now_s = clock_now_s();
    attempt_kill(attempt);
    attempt->refused_since_s = attempt->refused_since_s > 0 ? attempt->refused_since_s : now_s;
    attempt->back_at_s = now_s + PROCESS_RETRY_MS / 1000.0;
    bool has_hope =
        context->executor->ops->is_worth_waiting(context->executor, attempt->refused_since_s);
    start_over(attempt, has_hope ? ATTEMPT_POSTPONED : ATTEMPT_UNSTARTABLE);
    if (has_hope && !context->limits.yields)
        context->executor->ops->make_room(context->executor, &context->tenant);
}

double attempt_evict(struct attempt *attempt, bool logs_run)
{
    read_clock(attempt);
    double lost_s = attempt->used_s;
    attempt->answer.status = RUN_CENSORED;
    measure(attempt);
    if (logs_run)
        g_array_append_val(attempt->context->runs, attempt->run);
    attempt_kill(attempt);
    start_over(attempt, ATTEMPT_WAITING);
    return lost_s;
}

static void set_to_work(struct attempt *attempt)
{
    attempt->ops->set_tenant(attempt->process, &attempt->context->tenant, attempt->displacements);
    attempt->ops->write(attempt->process);
}

static int start_process(const struct attempt *attempt, const struct launch *launch,
                         struct lease *lease, const struct process_events *events,
                         struct process **out, struct error *error)
{
    const struct race_context *context = attempt->context;
    void *owner = (void *)attempt;
    if (lease) {
        *out = lease_start(lease, launch, context->limits, context->is_timed, events, owner);
        return *out ? 0 : -EBUSY;
    }
    if (!launch->files)
        return race_context_start(context, launch->words, events, owner, out, error);
    g_auto(GStrv) command = launch_command(launch);
    struct process_limits limits = context->limits;
    limits.stage = launch_stage(launch);
    return context->executor->ops->start(context->executor, command, limits, events, owner, out,
                                         error);
}

int attempt_launch(struct attempt *attempt, const struct launch *launch,
                   const struct process_events *events, struct error *error)
{
    struct lease *lease = launch->configuration == attempt->configuration ? attempt->lease : NULL;
    struct process *last = attempt->process, *next;
    int r = start_process(attempt, launch, lease, events, &next, error);
    attempt->stays_here |= r < 0 && lease;
    if (r < 0)
        return r;
    if (last) {
        attempt->earlier_cpu_s -= attempt->ops->usage(last).cpu_s;
        attempt->ops->close(last);
    }
    attempt->process = next;
    attempt->ops = lease ? &lease_ops : attempt->context->executor->ops;
    bool is_suspended = attempt->state == ATTEMPT_SUSPENDED;
    if (is_suspended && lease) /* to write would suspend the run that has the core */
        attempt->ops->set_tenant(next, &attempt->context->tenant, 0);
    else if (last)
        set_to_work(attempt);
    if (is_suspended)
        attempt->ops->set_suspended(next, true);
    return 0;
}

void attempt_place(struct attempt *attempt, struct lease *lease)
{
    if (attempt->process && attempt->lease != lease) {
        attempt->has_moved = true;
        if (attempt_is_working(attempt))
            attempt_evict(attempt, false);
        attempt_kill(attempt);
    }
    attempt->lease = lease;
}

double attempt_take_back(struct attempt *attempt)
{
    double lost_s = attempt->used_s;
    attempt->total_s -= lost_s;
    attempt->stays_here = true;
    attempt_kill(attempt);
    start_over(attempt, ATTEMPT_WAITING);
    return lost_s;
}

static void start(struct attempt *attempt)
{
    read_clock(attempt);
    set_state(attempt, ATTEMPT_RUNNING);
    attempt->fresh = !attempt->process;
    struct error error;
    int r = attempt->context->driver->begin(attempt, &error);
    if (r == -EBUSY) {
        attempt_postpone(attempt);
    } else if (r < 0) {
        attempt->answer.detail = g_strdup(error.message);
        attempt_stop(attempt, RUN_CRASH);
    } else {
        set_to_work(attempt);
    }
}

void attempt_set_running(struct attempt *attempt, bool running)
{
    if (running && (attempt->state == ATTEMPT_WAITING || attempt->state == ATTEMPT_POSTPONED)) {
        start(attempt);
    } else if (attempt->state == (running ? ATTEMPT_SUSPENDED : ATTEMPT_RUNNING)) {
        read_clock(attempt);
        set_state(attempt, running ? ATTEMPT_RUNNING : ATTEMPT_SUSPENDED);
        attempt->ops->set_suspended(attempt->process, !running);
    }
}

struct opinion attempt_opinion(const struct attempt *attempt)
{
    static const enum opinion_stage stages[] = {
        [ATTEMPT_EXCLUDED] = OPINION_EXCLUDED, [ATTEMPT_WAITING] = OPINION_AWAITED,
        [ATTEMPT_POSTPONED] = OPINION_AWAITED, [ATTEMPT_UNSTARTABLE] = OPINION_UNAVAILABLE,
        [ATTEMPT_RUNNING] = OPINION_FORMING,   [ATTEMPT_SUSPENDED] = OPINION_FORMING,
        [ATTEMPT_FINISHED] = OPINION_FINAL,
    };
    return (struct opinion){attempt->candidate, &attempt->answer, stages[attempt->state],
                            .final_at_s = attempt->running_since_s};
}
