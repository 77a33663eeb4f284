#include "solve/smt_driver.h"

#include "race/attempt.h"
#include "smt/solver_reader.h"
#include "solve/smt_eligibility.h"

enum { MAX_RETRIES = 3 };

/* In an attempt's notes: the solver is told ALL, since an inferred logic did not do. */
enum { NOTE_OPEN_LOGIC = 1 };

struct conversation {
    struct solver_reader *reader;
    char **command, **rewrites;
    enum run_status checked; /* its reply to the last check that it made */

    enum { SOLVING, FETCHING_MODEL, CHECKING_MODEL } phase;
    struct answer held, model;       /* after SOLVING: its sat, and its reply to get-model */
    struct model_check *model_check; /* under way, or NULL */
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
    g_clear_pointer(&conversation->model_check, model_check_abandon);
    answer_clear(&conversation->held);
    answer_clear(&conversation->model);
    solver_reader_free(conversation->reader);
    g_strfreev(conversation->command);
    g_strfreev(conversation->rewrites);
    g_free(conversation);
}

static const char *logic_for(const struct attempt *attempt)
{
    return smt_logic_to_tell(
        input_of(attempt)->state, attempt->configuration->solver,
        attempt->notes & NOTE_OPEN_LOGIC ? "ALL" : attempt->context->round.eligible->logic);
}

/* The greatest depth below the attempt's that another candidate has, if neither is tuned; or 0. */
static unsigned lesser_depth(const struct attempt *attempt)
{
    const struct eligible_set *eligible = attempt->context->round.eligible;
    unsigned lesser = 0;
    for (size_t i = 0; i < eligible->candidates->len; i++) {
        const struct configuration *other = eligible_set_at(eligible, i)->configuration;
        if (other->solver == attempt->configuration->solver &&
            other->prune < attempt->configuration->prune && !other->recipe.count &&
            !attempt->configuration->recipe.count)
            lesser = MAX(lesser, other->prune);
    }
    return lesser;
}

/* One that is held to a verdict answers questions only after that. A pruned query serves one check,
 * and after an unsat the questions that name no symbol. */
static bool is_of_use(const struct attempt *attempt)
{
    const struct smt_round *input = input_of(attempt);
    const struct round *round = &attempt->context->round;
    unsigned depth = attempt->configuration->prune;
    size_t index = 0;
    eligible_set_find(round->eligible, attempt->configuration, &index);
    enum verdict only = eligible_set_at(round->eligible, index)->only;
    if (!depth)
        return !only || round->demands.is_check ||
               only == run_status_verdict(round->demands.expected);
    if (round->demands.is_check)
        return input->pruning &&
               (input->must_prune || pruning_pays(input->pruning, depth, lesser_depth(attempt)));
    const struct smt_command *query = input->step.query;
    return query && attempt->process &&
           reader_of(attempt)->writer.check_serial == input->step.check_serial &&
           reader_of(attempt)->writer.cursor.entries == input->state->stack.entries->len &&
           (query->kind == SMT_GET_UNSAT_CORE || query->kind == SMT_GET_UNSAT_ASSUMPTIONS ||
            query->kind == SMT_GET_INFO);
}

static bool can_serve(struct attempt *attempt)
{
    const struct round *round = &attempt->context->round;
    const struct smt_step *step = &input_of(attempt)->step;
    const struct conversation *conversation = attempt->work;
    const struct solver_writer *writer = &conversation->reader->writer;
    if (attempt->configuration->prune && round->demands.is_check)
        return false;
    if (!solver_writer_can_follow(writer, logic_for(attempt))) {
        attempt->notes |= g_str_equal(writer->logic, logic_for(attempt)) ? 0 : NOTE_OPEN_LOGIC;
        return false;
    }
    if (!g_strv_equal((const char *const *)conversation->command,
                      (const char *const *)attempt->candidate->command->pdata) ||
        !g_strv_equal(writer->rewrites, (const char *const *)attempt->candidate->rewrites->pdata))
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
    if (conversation->phase != SOLVING || conversation->reader->broken ||
        !solver_reader_is_over(conversation->reader))
        return false;
    if (conversation->reader->writer.step.check)
        conversation->checked = attempt->answer.status;
    return !attempt->configuration->prune || attempt->answer.served;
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

static bool has_other_solver(const struct attempt *attempt)
{
    const struct eligible_set *eligible = attempt->context->round.eligible;
    for (size_t i = 0; i < eligible->candidates->len; i++)
        if (eligible_set_at(eligible, i)->configuration->solver != attempt->configuration->solver)
            return true;
    return false;
}

/* As against a solver that has no models at all. */
static bool has_failed_to_show(const struct answer *model)
{
    return model->status != RUN_CENSORED ||
           (model->reply_failed && !g_str_equal(model->reply, "unsupported"));
}

/* An option that no profile lists may change the meaning, if the solver has accepted it. */
static bool may_differ_in_meaning(const struct attempt *attempt)
{
    const GPtrArray *options = input_of(attempt)->state->options.all;
    for (size_t i = 0; i < options->len; i++) {
        const struct smt_option *option = options->pdata[i];
        if (option->command && option->stances[attempt->configuration->solver->index].accepted)
            return true;
    }
    return false;
}

static void on_model_checked(void *owner, struct model_result result)
{
    struct attempt *attempt = owner;
    struct conversation *conversation = attempt->work;
    conversation->model_check = NULL;
    if (result.fault && !may_differ_in_meaning(attempt)) {
        /* It stays in this phase, so its process is not used again. */
        attempt->answer = (struct answer){RUN_BAD_MODEL, .detail = result.fault};
    } else {
        attempt->answer = conversation->held;
        attempt->answer.checked = result.checked;
        if (result.fault)
            attempt->answer.distrust = "its model is wrong, unless an option changes the meaning";
        else if (has_failed_to_show(&conversation->model) && has_other_solver(attempt))
            attempt->answer.distrust = "it could not show its model";
        g_free(result.fault);
        conversation->held = (struct answer){0};
        conversation->checked = RUN_SAT;
        conversation->phase = SOLVING;
    }
    answer_clear(&conversation->model);
    attempt_stop(attempt, RUN_CENSORED);
    attempt_announce(attempt);
}

static void check_model(struct attempt *attempt)
{
    const struct smt_round *input = input_of(attempt);
    struct conversation *conversation = attempt->work;
    struct model_order order = {input->checks,
                                attempt,
                                input->state,
                                input->step.check,
                                input->step.check_serial,
                                conversation->model.reply_failed ? NULL : conversation->model.reply,
                                input->has_dialect};
    struct model_result result;
    conversation->phase = CHECKING_MODEL;
    if (attempt->lease) /* or its worker would seem to give it no time */
        attempt->ops->rest(attempt->process);
    conversation->model_check = model_check_start(&order, &result, on_model_checked, attempt);
    if (!conversation->model_check)
        on_model_checked(attempt, result);
}

/* The race must not see the sat yet. */
static void fetch_model(struct attempt *attempt)
{
    static char text[] = "(get-model)";
    static const struct smt_command get_model = {text, sizeof text - 1, .kind = SMT_GET_MODEL};
    struct conversation *conversation = attempt->work;
    conversation->held = attempt->answer;
    attempt->answer = conversation->model = (struct answer){.status = RUN_CENSORED};
    conversation->phase = FETCHING_MODEL;
    attempt_begin_checking(attempt);
    if (conversation->reader->broken || solver_lacks(attempt->configuration->solver, "get-model")) {
        check_model(attempt);
        return;
    }
    struct smt_step step = {.check_serial = input_of(attempt)->step.check_serial,
                            .query = &get_model,
                            .is_vsels_query = true};
    solver_reader_begin(conversation->reader, &step, logic_for(attempt), &conversation->model);
    attempt->ops->write(attempt->process);
    attempt_announce(attempt);
}

static void stop_if_answered(struct attempt *attempt, bool killed)
{
    const struct conversation *conversation = attempt->work;
    if (!solver_reader_is_over(conversation->reader) || conversation->phase == CHECKING_MODEL)
        return;
    if (conversation->phase == FETCHING_MODEL) {
        check_model(attempt);
        return;
    }
    if (attempt->answer.served)
        candidate_hold(attempt->candidate, &attempt->answer);
    if (attempt->answer.status == RUN_SAT && input_of(attempt)->checks) {
        fetch_model(attempt);
        return;
    }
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
    char **command = (char **)attempt->candidate->command->pdata;
    int r = attempt_launch(attempt, &(struct launch){attempt->configuration, command, NULL},
                           &events, error);
    if (r < 0)
        return r;
    struct conversation *conversation = attempt->work = g_new0(struct conversation, 1);
    conversation->command = g_strdupv(command);
    conversation->reader =
        solver_reader_new(input_of(attempt)->state, attempt->configuration->solver);
    conversation->rewrites = g_strdupv((char **)attempt->candidate->rewrites->pdata);
    conversation->reader->writer.rewrites = (const char *const *)conversation->rewrites;
    conversation->reader->writer.overrides =
        attempt->configuration->recipe.count ? &attempt->configuration->flags : NULL;
    if (attempt->configuration->prune && input_of(attempt)->pruning) {
        conversation->reader->writer.depths = input_of(attempt)->pruning->depths;
        conversation->reader->writer.most_depth = attempt->configuration->prune;
    }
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

const struct driver smt_driver = {begin,     forget,    lives_on,
                                  can_serve, is_of_use, .rate_options = rate_options};
