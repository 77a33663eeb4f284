#include "race/driver.h"
#include "smt/solver_reader.h"

enum { MAX_RETRIES = 3 };

struct talk {
    struct solver_reader *reader;
    char **command;
    enum run_status checked; /* its reply to the last check that it made */
};

static struct solver_reader *reader_of(const struct attempt *attempt)
{
    return ((struct talk *)attempt->work)->reader;
}

static void forget(void *work)
{
    struct talk *talk = work;
    solver_reader_free(talk->reader);
    g_strfreev(talk->command);
    g_free(talk);
}

/* A stream's logic can grow with any command, so only a whole script's is worth inferring. */
static const char *logic_for(const struct attempt *attempt)
{
    const struct smt_state *state = attempt->context->state;
    if (!smt_logic_is_open(state->declared_logic) || !attempt->configuration->solver->infer_logic)
        return state->declared_logic;
    return attempt->open_logic || !state->whole ? "ALL" : attempt->context->round.eligible->logic;
}

static bool can_serve(struct attempt *attempt)
{
    const struct round *round = &attempt->context->round;
    const struct talk *talk = attempt->work;
    const struct solver_writer *writer = &talk->reader->writer;
    if (!solver_writer_can_follow(writer, logic_for(attempt))) {
        attempt->open_logic |= !g_str_equal(writer->logic, logic_for(attempt));
        return false;
    }
    if (!g_strv_equal((const char *const *)talk->command,
                      (const char *const *)attempt->candidate->command->pdata))
        return false;
    if (!round->step.check || writer->check_serial != round->step.check_serial)
        return !writer->constrained;
    /* It has made this check, but its model is not the one of which the caller has seen a part. */
    return talk->checked == round->expected &&
           (attempt->configuration == round->presolver || !round->step.model_constraints->len);
}

static bool lives_on(struct attempt *attempt)
{
    struct talk *talk = attempt->work;
    if (talk->reader->broken || !solver_reader_is_over(talk->reader))
        return false;
    if (talk->reader->writer.step.check)
        talk->checked = attempt->answer.status;
    return true;
}

static void fill(void *owner, GString *out, size_t bytes)
{
    solver_writer_fill(&reader_of(owner)->writer, out, bytes);
}

/* A failure that a new process, perhaps told another logic, need not repeat. */
static bool deserves_retry(struct attempt *attempt, bool killed)
{
    const struct answer *answer = &attempt->answer;
    if (attempt->retries == MAX_RETRIES)
        return false;
    if (answer->status == RUN_CRASH)
        return killed || !attempt->fresh;
    if (answer->status != RUN_ERROR || answer->quit_on_option)
        return answer->quit_on_option;
    bool inferred = logic_for(attempt) == attempt->context->round.eligible->logic &&
                    !smt_logic_is_open(logic_for(attempt));
    attempt->open_logic |= inferred;
    return inferred;
}

static void take_news(struct attempt *attempt, bool killed)
{
    if (!solver_reader_is_over(reader_of(attempt)))
        return;
    attempt_stop(attempt, RUN_CENSORED);
    if (deserves_retry(attempt, killed))
        attempt_retry(attempt);
    attempt->context->on_news(attempt->context);
}

static bool is_waiting(const struct attempt *attempt)
{
    return !attempt->begun || attempt->over;
}

static void on_output(void *owner, const char *bytes, size_t length)
{
    struct attempt *attempt = owner;
    if (is_waiting(attempt)) { /* nobody asked, so its next reply could not be told from this */
        attempt_kill(attempt);
        return;
    }
    solver_reader_hear(reader_of(attempt), bytes, length);
    take_news(attempt, false);
}

static void on_ended(void *owner, const struct process_end *end)
{
    struct attempt *attempt = owner;
    if (is_waiting(attempt)) {
        attempt_kill(attempt);
        return;
    }
    solver_reader_hang_up(reader_of(attempt), end->status, end->detail, end->diagnostics);
    take_news(attempt, end->killed);
}

static int start_solver(struct attempt *attempt, struct error *error)
{
    static const struct process_events events = {fill, on_output, on_ended};
    const struct race_context *context = attempt->context;
    char **command = (char **)attempt->candidate->command->pdata;
    int r = 0;
    if (context->warm_pool && (attempt->process = warm_pool_take(context->warm_pool, command,
                                                                 context->limits, context->usage)))
        process_adopt(attempt->process, &events, attempt, context->limits.user);
    else
        r = process_start(context->processes, command, context->limits, &events, attempt,
                          &attempt->process, error);
    if (r < 0)
        return r;
    struct talk *talk = attempt->work = g_new0(struct talk, 1);
    talk->command = g_strdupv(command);
    talk->reader = solver_reader_new(context->state, attempt->configuration->solver);
    talk->reader->writer.transcript =
        smt_transcripts_begin(context->round.step.transcripts, attempt->configuration->name);
    return 0;
}

static int begin(struct attempt *attempt, struct error *error)
{
    int r = attempt->process ? 0 : start_solver(attempt, error);
    if (r == 0)
        solver_reader_begin(reader_of(attempt), &attempt->context->round.step, logic_for(attempt),
                            &attempt->answer);
    return r;
}

const struct driver smt_driver = {begin, lives_on, can_serve, forget};
