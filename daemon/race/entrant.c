#include "race/entrant.h"

#include "base/clock.h"

enum { MAX_RETRIES = 3 };

void entrant_init(struct entrant *entrant, struct track *track, const struct solver *solver)
{
    *entrant = (struct entrant){.track = track, .solver = solver};
}

static void kill_solver(struct entrant *entrant)
{
    g_clear_pointer(&entrant->process, process_close);
    g_clear_pointer(&entrant->dialogue, smt_dialogue_free);
    g_clear_pointer(&entrant->command, g_strfreev);
    entrant->earlier_cpu_s = 0;
}

void entrant_done(struct entrant *entrant)
{
    kill_solver(entrant);
    smt_answer_clear(&entrant->answer);
}

/* A stream's logic can grow with any command, so only a whole script's is worth inferring. */
static const char *logic_for(const struct entrant *entrant)
{
    const struct smt_state *state = entrant->track->state;
    if (!smt_logic_is_open(state->declared_logic) || !entrant->solver->profile->infer_logic)
        return state->declared_logic;
    return entrant->open_logic || !state->whole ? "ALL" : entrant->track->heat.field->logic;
}

static bool can_serve(struct entrant *entrant)
{
    const struct heat *heat = &entrant->track->heat;
    const struct smt_feeder *feeder = &entrant->dialogue->feeder;
    if (!smt_feeder_can_follow(feeder, logic_for(entrant))) {
        entrant->open_logic |= !g_str_equal(feeder->logic, logic_for(entrant));
        return false;
    }
    if (!g_strv_equal((const char *const *)entrant->command,
                      (const char *const *)entrant->candidate->command->pdata))
        return false;
    if (!heat->step.check || feeder->check_serial != heat->step.check_serial)
        return !feeder->pinned;
    /* It has made this check, but its model is not the one of which the caller has seen a part. */
    return entrant->checked == heat->expected &&
           (entrant->solver == heat->favourite || !heat->step.pins->len);
}

static void start_over(struct entrant *entrant)
{
    smt_answer_clear(&entrant->answer);
    entrant->begun = entrant->running = false;
    entrant->over = entrant->excluded;
    entrant->used_s = 0;
}

void entrant_enter(struct entrant *entrant, const struct smt_candidate *candidate, bool excluded)
{
    entrant->candidate = candidate;
    entrant->excluded = excluded;
    entrant->retries = 0;
    start_over(entrant);
    if (entrant->process && !excluded && !can_serve(entrant))
        kill_solver(entrant);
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

    const struct smt_dialogue *dialogue = entrant->dialogue;
    if (!dialogue || dialogue->broken || !smt_dialogue_is_over(dialogue)) {
        kill_solver(entrant);
        return;
    }
    if (dialogue->feeder.step.check)
        entrant->checked = entrant->answer.status;
    process_rest(entrant->process);
}

static void fill(void *owner, GString *out, size_t bytes)
{
    struct entrant *entrant = owner;
    smt_feeder_fill(&entrant->dialogue->feeder, out, bytes);
}

/* A failure that a new process, perhaps told another logic, need not repeat. */
static bool deserves_retry(struct entrant *entrant, bool killed)
{
    const struct smt_answer *answer = &entrant->answer;
    if (entrant->retries == MAX_RETRIES)
        return false;
    if (answer->status == RUN_CRASH)
        return killed || !entrant->fresh;
    if (answer->status != RUN_ERROR || answer->quit_on_option)
        return answer->quit_on_option;
    bool inferred = logic_for(entrant) == entrant->track->heat.field->logic &&
                    !smt_logic_is_open(logic_for(entrant));
    entrant->open_logic |= inferred;
    return inferred;
}

static void take_news(struct entrant *entrant, bool killed)
{
    if (!smt_dialogue_is_over(entrant->dialogue))
        return;
    entrant_stop(entrant, RUN_CENSORED);
    if (deserves_retry(entrant, killed)) {
        g_array_append_val(entrant->track->runs, entrant->run);
        entrant->retries++;
        start_over(entrant);
    }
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
    take_news(entrant, false);
}

static void on_ended(void *owner, const struct process_end *end)
{
    struct entrant *entrant = owner;
    if (is_waiting(entrant)) {
        kill_solver(entrant);
        return;
    }
    smt_dialogue_hang_up(entrant->dialogue, end->status, end->detail, end->diagnostics);
    take_news(entrant, end->killed);
}

static int start_solver(struct entrant *entrant, struct error *error)
{
    static const struct process_events events = {fill, on_output, on_ended};
    const struct track *track = entrant->track;
    char **command = (char **)entrant->candidate->command->pdata;
    int r = 0;
    if (track->standby && (entrant->process = standby_take(track->standby, command, track->limits)))
        process_adopt(entrant->process, &events, entrant);
    else
        r = process_start(track->processes, command, track->limits, &events, entrant,
                          &entrant->process, error);
    if (r < 0)
        return r;
    entrant->command = g_strdupv(command);
    entrant->dialogue = smt_dialogue_new(track->state, entrant->solver->profile);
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
    entrant->fresh = !entrant->process;
    struct error error;
    if (entrant->fresh && start_solver(entrant, &error) < 0) {
        entrant->answer.detail = g_strdup(error.message);
        entrant_stop(entrant, RUN_CRASH);
        return;
    }
    smt_dialogue_begin(entrant->dialogue, &entrant->track->heat.step, logic_for(entrant),
                       &entrant->answer);
    process_write(entrant->process);
}
