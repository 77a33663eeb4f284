#include "race/entrant.h"

#include "base/clock.h"
#include "smt/eligibility.h"

void entrant_init(struct entrant *entrant, struct track *track,
                  const struct smt_candidate *candidate)
{
    *entrant = (struct entrant){.track = track, .candidate = candidate};
    smt_answer_init(&entrant->answer);
}

static void kill_solver(struct entrant *entrant)
{
    g_clear_pointer(&entrant->process, process_close);
    g_clear_pointer(&entrant->dialogue, smt_dialogue_free);
    entrant->earlier_cpu_s = 0;
}

void entrant_done(struct entrant *entrant)
{
    kill_solver(entrant);
    smt_answer_done(&entrant->answer);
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

/* A run is measured at its verdict: follow-ups are no part of the time that it needs. */
static void measure(struct entrant *entrant)
{
    if (entrant->measured)
        return;
    const struct solver *solver = entrant->candidate->solver;
    enum verdict verdict = run_status_verdict(entrant->answer.status);
    struct process_usage usage =
        entrant->process ? process_usage(entrant->process) : (struct process_usage){0};
    entrant->run = (struct run){
        .solver = solver->name,
        .version = solver->profile->version,
        .status = entrant->answer.status,
        .trusted = verdict_is_decided(verdict) && !entrant->candidate->distrust[verdict],
        .cpu_s = MAX(usage.cpu_s - entrant->earlier_cpu_s, 0),
        .wall_s = entrant_used_s(entrant),
        .peak_bytes = usage.peak_bytes,
        .launch_probability = 1,
    };
    entrant->earlier_cpu_s = usage.cpu_s;
    entrant->answered_at_s = clock_now_s();
    entrant->measured = true;
}

void entrant_stop(struct entrant *entrant, enum run_status status)
{
    if (!entrant->begun || entrant->over)
        return;
    if (entrant->answer.status == RUN_CENSORED)
        entrant->answer.status = status;
    measure(entrant);
    const struct smt_dialogue *dialogue = entrant->dialogue;
    if (!dialogue || dialogue->broken || !smt_dialogue_is_over(dialogue))
        kill_solver(entrant);
    else /* it may have finished just as it was being suspended */
        process_set_suspended(entrant->process, false);
    set_clock(entrant, false);
    entrant->over = true;
}

void entrant_reset(struct entrant *entrant)
{
    smt_answer_done(&entrant->answer);
    smt_answer_init(&entrant->answer);
    entrant->begun = entrant->over = entrant->measured = false;
    entrant->used_s = 0;
}

static void fill(void *owner, GString *out, size_t bytes)
{
    smt_feeder_fill(&((struct entrant *)owner)->dialogue->feeder, out, bytes);
}

static void take_news(struct entrant *entrant)
{
    if (smt_dialogue_is_over(entrant->dialogue))
        entrant_stop(entrant, RUN_CENSORED);
    else if (entrant->answer.status != RUN_CENSORED && !entrant->measured)
        measure(entrant);
    else
        return;
    entrant->track->on_news(entrant->track);
}

static bool is_waiting(const struct entrant *entrant)
{
    return !entrant->begun || entrant->over;
}

static void on_output(void *owner, const char *bytes, size_t length)
{
    struct entrant *entrant = owner;
    if (is_waiting(entrant)) { /* nobody asked, so its next reply could not be told from this */
        kill_solver(entrant);
        return;
    }
    smt_dialogue_hear(entrant->dialogue, bytes, length);
    take_news(entrant);
}

static void on_ended(void *owner, enum run_status status, const char *detail,
                     const char *diagnostics)
{
    struct entrant *entrant = owner;
    if (is_waiting(entrant)) {
        kill_solver(entrant);
        return;
    }
    smt_dialogue_hang_up(entrant->dialogue, status, detail, diagnostics);
    take_news(entrant);
}

static int start_solver(struct entrant *entrant, struct error *error)
{
    static const struct process_events events = {fill, on_output, on_ended};
    const struct track *track = entrant->track;
    const struct solver *solver = entrant->candidate->solver;
    g_autoptr(GPtrArray) command = smt_solver_command(track->task, solver);
    int r = process_start(track->processes, (char *const *)command->pdata, track->limits, &events,
                          entrant, &entrant->process, error);
    if (r < 0)
        return r;
    struct smt_concessions concessions = {entrant->open_logic, track->dropped_options};
    entrant->dialogue = smt_dialogue_new(track->task, solver->profile, concessions);
    return 0;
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
    struct error error;
    if (!entrant->process && start_solver(entrant, &error) < 0) {
        entrant->answer.detail = g_strdup(error.message);
        entrant_stop(entrant, RUN_CRASH);
        return;
    }
    smt_dialogue_begin(entrant->dialogue, entrant->track->step, &entrant->answer);
    process_write(entrant->process);
}
