#include "race/driver.h"
#include "smt/dialogue.h"

enum { MAX_RETRIES = 3 };

struct talk {
    struct smt_dialogue *dialogue;
    char **command;
    enum run_status checked; /* its reply to the last check that it made */
};

static struct smt_dialogue *dialogue_of(const struct entrant *entrant)
{
    return ((struct talk *)entrant->work)->dialogue;
}

static void forget(void *work)
{
    struct talk *talk = work;
    smt_dialogue_free(talk->dialogue);
    g_strfreev(talk->command);
    g_free(talk);
}

/* A stream's logic can grow with any command, so only a whole script's is worth inferring. */
static const char *logic_for(const struct entrant *entrant)
{
    const struct smt_state *state = entrant->track->state;
    if (!smt_logic_is_open(state->declared_logic) || !entrant->solver->profile->infer_logic)
        return state->declared_logic;
    return entrant->open_logic || !state->whole ? "ALL" : entrant->track->heat.lineup->logic;
}

static bool can_serve(struct entrant *entrant)
{
    const struct heat *heat = &entrant->track->heat;
    const struct talk *talk = entrant->work;
    const struct smt_feeder *feeder = &talk->dialogue->feeder;
    if (!smt_feeder_can_follow(feeder, logic_for(entrant))) {
        entrant->open_logic |= !g_str_equal(feeder->logic, logic_for(entrant));
        return false;
    }
    if (!g_strv_equal((const char *const *)talk->command,
                      (const char *const *)entrant->candidate->command->pdata))
        return false;
    if (!heat->step.check || feeder->check_serial != heat->step.check_serial)
        return !feeder->pinned;
    /* It has made this check, but its model is not the one of which the caller has seen a part. */
    return talk->checked == heat->expected &&
           (entrant->solver == heat->favourite || !heat->step.pins->len);
}

static bool lives_on(struct entrant *entrant)
{
    struct talk *talk = entrant->work;
    if (talk->dialogue->broken || !smt_dialogue_is_over(talk->dialogue))
        return false;
    if (talk->dialogue->feeder.step.check)
        talk->checked = entrant->answer.status;
    return true;
}

static void fill(void *owner, GString *out, size_t bytes)
{
    smt_feeder_fill(&dialogue_of(owner)->feeder, out, bytes);
}

/* A failure that a new process, perhaps told another logic, need not repeat. */
static bool deserves_retry(struct entrant *entrant, bool killed)
{
    const struct answer *answer = &entrant->answer;
    if (entrant->retries == MAX_RETRIES)
        return false;
    if (answer->status == RUN_CRASH)
        return killed || !entrant->fresh;
    if (answer->status != RUN_ERROR || answer->quit_on_option)
        return answer->quit_on_option;
    bool inferred = logic_for(entrant) == entrant->track->heat.lineup->logic &&
                    !smt_logic_is_open(logic_for(entrant));
    entrant->open_logic |= inferred;
    return inferred;
}

static void take_news(struct entrant *entrant, bool killed)
{
    if (!smt_dialogue_is_over(dialogue_of(entrant)))
        return;
    entrant_stop(entrant, RUN_CENSORED);
    if (deserves_retry(entrant, killed))
        entrant_retry(entrant);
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
        entrant_kill(entrant);
        return;
    }
    smt_dialogue_hear(dialogue_of(entrant), bytes, length);
    take_news(entrant, false);
}

static void on_ended(void *owner, const struct process_end *end)
{
    struct entrant *entrant = owner;
    if (is_waiting(entrant)) {
        entrant_kill(entrant);
        return;
    }
    smt_dialogue_hang_up(dialogue_of(entrant), end->status, end->detail, end->diagnostics);
    take_news(entrant, end->killed);
}

static int start_solver(struct entrant *entrant, struct error *error)
{
    static const struct process_events events = {fill, on_output, on_ended};
    const struct track *track = entrant->track;
    char **command = (char **)entrant->candidate->command->pdata;
    int r = 0;
    if (track->standby &&
        (entrant->process = standby_take(track->standby, command, track->limits, track->share)))
        process_adopt(entrant->process, &events, entrant, track->limits.user);
    else
        r = process_start(track->processes, command, track->limits, &events, entrant,
                          &entrant->process, error);
    if (r < 0)
        return r;
    struct talk *talk = entrant->work = g_new0(struct talk, 1);
    talk->command = g_strdupv(command);
    talk->dialogue = smt_dialogue_new(track->state, entrant->solver->profile);
    talk->dialogue->feeder.transcript =
        smt_transcripts_begin(track->heat.step.transcripts, entrant->solver->name);
    return 0;
}

static int begin(struct entrant *entrant, struct error *error)
{
    int r = entrant->process ? 0 : start_solver(entrant, error);
    if (r == 0)
        smt_dialogue_begin(dialogue_of(entrant), &entrant->track->heat.step, logic_for(entrant),
                           &entrant->answer);
    return r;
}

const struct driver talker_driver = {begin, lives_on, can_serve, forget};
