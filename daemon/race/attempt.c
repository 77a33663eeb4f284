#include "race/attempt.h"

#include "base/clock.h"
#include "race/driver.h"

void attempt_init(struct attempt *attempt, struct race_context *context,
                  const struct configuration *configuration)
{
    *attempt = (struct attempt){.context = context, .configuration = configuration};
}

void attempt_kill(struct attempt *attempt)
{
    g_clear_pointer(&attempt->process, process_close);
    g_clear_pointer(&attempt->work, attempt->context->driver->forget);
    attempt->earlier_cpu_s = 0;
}

void attempt_done(struct attempt *attempt)
{
    attempt_kill(attempt);
    answer_clear(&attempt->answer);
}

static void start_over(struct attempt *attempt)
{
    answer_clear(&attempt->answer);
    attempt->begun = attempt->running = false;
    attempt->over = attempt->excluded;
    attempt->used_s = 0;
}

void attempt_retry(struct attempt *attempt)
{
    g_array_append_val(attempt->context->runs, attempt->run);
    attempt->retries++;
    start_over(attempt);
}

const char *attempt_distrust(const struct attempt *attempt)
{
    const struct answer *answer = &attempt->answer;
    return answer->distrust ? answer->distrust
                            : attempt->candidate->distrust[run_status_verdict(answer->status)];
}

void attempt_enter(struct attempt *attempt, const struct candidate *candidate, bool excluded)
{
    attempt->candidate = candidate;
    attempt->excluded = excluded;
    attempt->retries = attempt->displacements = 0;
    attempt->displaced_s = attempt->back_at_s = attempt->refused_since_s = 0;
    attempt->refused = false;
    start_over(attempt);
    if (attempt->process && !excluded && !attempt->context->driver->can_serve(attempt))
        attempt_kill(attempt);
}

double attempt_used_s(const struct attempt *attempt)
{
    return attempt->used_s + (attempt->running ? clock_now_s() - attempt->running_since_s : 0);
}

static void set_clock(struct attempt *attempt, bool running)
{
    attempt->used_s = attempt_used_s(attempt);
    attempt->running_since_s = clock_now_s();
    attempt->running = running;
}

static void measure(struct attempt *attempt)
{
    struct process_usage usage =
        attempt->process ? process_usage(attempt->process) : (struct process_usage){0};
    attempt->run = (struct run){
        .solver = attempt->configuration->name,
        .version = attempt->configuration->solver->version,
        .status = attempt->answer.status,
        .cpu_s = MAX(usage.cpu_s - attempt->earlier_cpu_s, 0),
        .wall_s = attempt->used_s,
        .peak_bytes = usage.peak_bytes,
        .launch_probability = 1,
    };
    attempt->earlier_cpu_s = usage.cpu_s;
}

void attempt_stop(struct attempt *attempt, enum run_status status)
{
    if (!attempt->begun || attempt->over)
        return;
    set_clock(attempt, false);
    attempt->over = true;
    attempt->over_at_s = attempt->running_since_s;
    attempt->total_s += attempt->used_s;
    if (attempt->answer.status == RUN_CENSORED)
        attempt->answer.status = status;
    measure(attempt);

    const struct driver *driver = attempt->context->driver;
    if (attempt->process && driver->lives_on && driver->lives_on(attempt))
        process_rest(attempt->process);
    else
        attempt_kill(attempt);
}

void attempt_postpone(struct attempt *attempt)
{
    struct race_context *context = attempt->context;
    double now_s = clock_now_s();
    attempt_kill(attempt);
    start_over(attempt);
    attempt->refused = true;
    attempt->refused_since_s = attempt->refused_since_s > 0 ? attempt->refused_since_s : now_s;
    attempt->back_at_s = now_s + PROCESS_RETRY_MS / 1000.0;
    attempt->over = !process_pool_is_worth_waiting(context->processes, attempt->refused_since_s);
    if (!attempt->over && !context->limits.yields)
        process_pool_make_room(context->processes, &context->tenant);
}

double attempt_evict(struct attempt *attempt, bool logs_run)
{
    double lost_s = attempt->used_s = attempt_used_s(attempt);
    attempt->answer.status = RUN_CENSORED;
    measure(attempt);
    if (logs_run)
        g_array_append_val(attempt->context->runs, attempt->run);
    attempt_kill(attempt);
    start_over(attempt);
    return lost_s;
}

void attempt_set_running(struct attempt *attempt, bool running)
{
    if (attempt->over || attempt->running == running)
        return;
    set_clock(attempt, running);
    if (attempt->begun) {
        process_set_suspended(attempt->process, !running);
        return;
    }

    attempt->begun = true;
    attempt->fresh = !attempt->process;
    attempt->refused = false;
    struct error error;
    int r = attempt->context->driver->begin(attempt, &error);
    if (r == -EBUSY) {
        attempt_postpone(attempt);
        return;
    }
    if (r < 0) {
        attempt->answer.detail = g_strdup(error.message);
        attempt_stop(attempt, RUN_CRASH);
        return;
    }
    process_set_tenant(attempt->process, &attempt->context->tenant, attempt->displacements);
    process_write(attempt->process);
}
