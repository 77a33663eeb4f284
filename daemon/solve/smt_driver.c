#include "solve/smt_driver.h"

#include "race/attempt.h"
#include "smt/solver_reader.h"

enum { MAX_RETRIES = 3 };

/* In an attempt's notes: the solver is told ALL, since an inferred logic did not do. */
enum { NOTE_OPEN_LOGIC = 1 };

struct conversation {
    struct solver_reader *reader;
    char **command;
    enum run_status checked; /* its reply to the last check that it made */
};

static struct solver_reader *reader_of(const struct attempt *attempt)
{
    return ((struct conversation *)attempt->work)->reader;
}

static const struct smt_round *input_of(const struct attempt *attempt)
{
    return attempt->context->round.input;
}

static void forget(void *work)
{
    struct conversation *conversation = work;
    solver_reader_free(conversation->reader);
    g_strfreev(conversation->command);
    g_free(conversation);
}

/* A stream's logic can grow with any command, so only a whole script's is worth inferring. */
static const char *logic_for(const struct attempt *attempt)
{
    const struct smt_state *state = input_of(attempt)->state;
    if (!smt_logic_is_open(state->declared_logic) || !attempt->configuration->solver->infer_logic)
        return state->declared_logic;
    return attempt->notes & NOTE_OPEN_LOGIC || !state->whole
               ? "ALL"
               : attempt->context->round.eligible->logic;
}

static bool can_serve(struct attempt *attempt)
{
    const struct round *round = &attempt->context->round;
    const struct smt_step *step = &input_of(attempt)->step;
    const struct conversation *conversation = attempt->work;
    const struct solver_writer *writer = &conversation->reader->writer;
    if (!solver_writer_can_follow(writer, logic_for(attempt))) {
        attempt->notes |= g_str_equal(writer->logic, logic_for(attempt)) ? 0 : NOTE_OPEN_LOGIC;
        return false;
    }
    if (!g_strv_equal((const char *const *)conversation->command,
                      (const char *const *)attempt->candidate->command->pdata))
        return false;
    if (!step->check || writer->check_serial != step->check_serial)
        return !writer->constrained;
    /* It has made this check. But once the caller has seen a part of a model, only the solver that
     * opens the round has that model. */
    bool opens = attempt->candidate == eligible_set_at(round->eligible, round->opening.presolver);
    return conversation->checked == round->demands.expected &&
           (opens || !round->demands.constrained);
}

static bool lives_on(struct attempt *attempt)
{
    struct conversation *conversation = attempt->work;
    if (conversation->reader->broken || !solver_reader_is_over(conversation->reader))
        return false;
    if (conversation->reader->writer.step.check)
        conversation->checked = attempt->answer.status;
    return true;
}

static void fill(void *owner, GString *out, size_t bytes)
{
    solver_writer_fill(&reader_of(owner)->writer, out, bytes);
}

/* Whether a new process, perhaps told another logic, may do better. */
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
    attempt->notes |= inferred ? NOTE_OPEN_LOGIC : 0;
    return inferred;
}

static void stop_if_answered(struct attempt *attempt, bool killed)
{
    if (!solver_reader_is_over(reader_of(attempt)))
        return;
    attempt_stop(attempt, RUN_CENSORED);
    if (deserves_retry(attempt, killed))
        attempt_retry(attempt);
    attempt_announce(attempt);
}

static void on_output(void *owner, const char *bytes, size_t length)
{
    struct attempt *attempt = owner;
    if (!attempt_is_working(attempt)) { /* unasked: its next reply could not be told from this */
        attempt_kill(attempt);
        return;
    }
    solver_reader_hear(reader_of(attempt), bytes, length);
    stop_if_answered(attempt, false);
}

static void on_ended(void *owner, const struct process_end *end)
{
    struct attempt *attempt = owner;
    if (!attempt_is_working(attempt)) {
        attempt_kill(attempt);
        return;
    }
    solver_reader_hang_up(reader_of(attempt), end->status, end->detail, end->diagnostics);
    stop_if_answered(attempt, end->killed);
}

static int start_solver(struct attempt *attempt, struct error *error)
{
    static const struct process_events events = {fill, on_output, on_ended};
    const struct race_context *context = attempt->context;
    char **command = (char **)attempt->candidate->command->pdata;
    int r = 0;
    if (context->warm_pool && (attempt->process = warm_pool_take(context->warm_pool, command,
                                                                 context->limits, context->usage)))
        process_adopt(attempt->process, &events, attempt, context->limits);
    else
        r = context->executor->ops->start(context->executor, command, context->limits, &events,
                                          attempt, &attempt->process, error);
    if (r < 0)
        return r;
    struct conversation *conversation = attempt->work = g_new0(struct conversation, 1);
    conversation->command = g_strdupv(command);
    conversation->reader =
        solver_reader_new(input_of(attempt)->state, attempt->configuration->solver);
    conversation->reader->writer.transcript =
        smt_transcripts_begin(input_of(attempt)->step.transcripts, attempt->configuration->name);
    return 0;
}

static int begin(struct attempt *attempt, struct error *error)
{
    int r = attempt->process ? 0 : start_solver(attempt, error);
    if (r == 0)
        solver_reader_begin(reader_of(attempt), &input_of(attempt)->step, logic_for(attempt),
                            &attempt->answer);
    return r;
}

static struct smt_stance stance_of(const struct opinion *opinion, const struct smt_option *option)
{
    return option->stances[opinion->candidate->configuration->solver->index];
}

/* How a solver that has refused the option stands, by what the others have said of it. */
static enum option_support rate_refusal(const struct smt_option *option,
                                        const struct opinion *opinions, size_t count)
{
    enum option_support support = OPTIONS_SUPPORTED;
    for (size_t i = 0; i < count; i++) {
        struct smt_stance stance = stance_of(&opinions[i], option);
        if (stance.accepted)
            return OPTIONS_MISSED;
        if (!stance.refused && !opinion_is_closed(&opinions[i]))
            support = OPTIONS_UNSETTLED;
    }
    return support;
}

static void rate_options(const struct round *round, struct opinion *opinions)
{
    const GPtrArray *options = ((const struct smt_round *)round->input)->state->options.all;
    size_t count = round->eligible->candidates->len;
    for (size_t k = 0; k < options->len; k++) {
        const struct smt_option *option = options->pdata[k];
        if (!option->command)
            continue;
        enum option_support support = rate_refusal(option, opinions, count);
        for (size_t i = 0; i < count; i++) {
            if (stance_of(&opinions[i], option).refused && support > opinions[i].options) {
                opinions[i].options = support;
                opinions[i].refused_option = option->name;
            }
        }
    }
}

const struct driver smt_driver = {begin, forget, lives_on, can_serve, rate_options};
