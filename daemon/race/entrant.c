#include "race/entrant.h"

#include "base/clock.h"
#include "race/driver.h"

void entrant_init(struct entrant *entrant, struct track *track, const struct solver *solver)
{
    *entrant = (struct entrant){.track = track, .solver = solver};
}

void entrant_kill(struct entrant *entrant)
{
    g_clear_pointer(&entrant->process, process_close);
    g_clear_pointer(&entrant->work, entrant->track->driver->forget);
    entrant->earlier_cpu_s = 0;
}

void entrant_done(struct entrant *entrant)
{
    entrant_kill(entrant);
    answer_clear(&entrant->answer);
}

static void start_over(struct entrant *entrant)
{
    answer_clear(&entrant->answer);
    entrant->begun = entrant->running = false;
    entrant->over = entrant->excluded;
    entrant->used_s = 0;
}

void entrant_retry(struct entrant *entrant)
{
    g_array_append_val(entrant->track->runs, entrant->run);
    entrant->retries++;
    start_over(entrant);
}

const char *entrant_distrust(const struct entrant *entrant)
{
    const struct answer *answer = &entrant->answer;
    return answer->distrust ? answer->distrust
                            : entrant->candidate->distrust[run_status_verdict(answer->status)];
}

void entrant_enter(struct entrant *entrant, const struct candidate *candidate, bool excluded)
{
    entrant->candidate = candidate;
    entrant->excluded = excluded;
    entrant->retries = entrant->displacements = 0;
    entrant->displaced_s = entrant->back_at_s = entrant->refused_since_s = 0;
    entrant->refused = false;
    start_over(entrant);
    if (entrant->process && !excluded && !entrant->track->driver->can_serve(entrant))
        entrant_kill(entrant);
}

double entrant_used_s(const struct entrant *entrant)
{
    return entrant->used_s + (entrant->running ? clock_now_s() - entrant->running_since_s : 0);
}

static void set_clock(struct entrant *entrant, bool running)
{
    entrant->used_s = entrant_used_s(entrant);
    entrant->running_since_s = clock_now_s();
    entrant->running = running;
}

static void measure(struct entrant *entrant)
{
    struct process_usage usage =
        entrant->process ? process_usage(entrant->process) : (struct process_usage){0};
    entrant->run = (struct run){
        .solver = entrant->solver->name,
        .version = entrant->solver->profile->version,
        .status = entrant->answer.status,
        .cpu_s = MAX(usage.cpu_s - entrant->earlier_cpu_s, 0),
        .wall_s = entrant->used_s,
        .peak_bytes = usage.peak_bytes,
        .launch_probability = 1,
    };
    entrant->earlier_cpu_s = usage.cpu_s;
}

void entrant_stop(struct entrant *entrant, enum run_status status)
{
    if (!entrant->begun || entrant->over)
        return;
    set_clock(entrant, false);
    entrant->over = true;
    entrant->over_at_s = entrant->running_since_s;
    entrant->total_s += entrant->used_s;
    if (entrant->answer.status == RUN_CENSORED)
        entrant->answer.status = status;
    measure(entrant);

    const struct driver *driver = entrant->track->driver;
    if (entrant->process && driver->lives_on && driver->lives_on(entrant))
        process_rest(entrant->process);
    else
        entrant_kill(entrant);
}

void entrant_postpone(struct entrant *entrant)
{
    struct track *track = entrant->track;
    double now_s = clock_now_s();
    entrant_kill(entrant);
    start_over(entrant);
    entrant->refused = true;
    entrant->refused_since_s = entrant->refused_since_s > 0 ? entrant->refused_since_s : now_s;
    entrant->back_at_s = now_s + PROCESS_RETRY_MS / 1000.0;
    entrant->over = !process_pool_is_worth_waiting(track->processes, entrant->refused_since_s);
    if (!entrant->over && !track->limits.yields)
        process_pool_make_room(track->processes, &track->tenant);
}

double entrant_evict(struct entrant *entrant, bool logs_run)
{
    double lost_s = entrant->used_s = entrant_used_s(entrant);
    entrant->answer.status = RUN_CENSORED;
    measure(entrant);
    if (logs_run)
        g_array_append_val(entrant->track->runs, entrant->run);
    entrant_kill(entrant);
    start_over(entrant);
    return lost_s;
}

void entrant_set_running(struct entrant *entrant, bool running)
{
    if (entrant->over || entrant->running == running)
        return;
    set_clock(entrant, running);
    if (entrant->begun) {
        process_set_suspended(entrant->process, !running);
        return;
    }

    entrant->begun = true;
    entrant->fresh = !entrant->process;
    entrant->refused = false;
    struct error error;
    int r = entrant->track->driver->begin(entrant, &error);
    if (r == -EBUSY) {
        entrant_postpone(entrant);
        return;
    }
    if (r < 0) {
        entrant->answer.detail = g_strdup(error.message);
        entrant_stop(entrant, RUN_CRASH);
        return;
    }
    process_set_tenant(entrant->process, &entrant->track->tenant, entrant->displacements);
    process_write(entrant->process);
}
