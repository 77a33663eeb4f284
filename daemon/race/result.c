/* Sums up a round: its runs, and its verdict or the reason why there is none. */
#include "race/race_internal.h"

/* Of its own limit. A round that has had this much when the wall clock ends it has timed out by
 * itself: even on an idle server, the wall clock starts a moment earlier. */
#define NEARLY_ALL 0.95

/* A run that the wall clock cut short shows only that the solver needs more time than it had. */
static void stop_attempts(struct race *race, enum ending ending)
{
    bool had_its_time =
        race_now_s(race) - race->started_s >= NEARLY_ALL * (race->deadline_s - race->started_s);
    for (size_t i = 0; i < race->attempts->len; i++) {
        struct attempt *attempt = race_attempt(race, i);
        bool timed_out =
            ending == ENDING_TIMEOUT && had_its_time && attempt->state == ATTEMPT_RUNNING;
        attempt_stop(attempt, timed_out ? RUN_TIMEOUT : RUN_CENSORED);
    }
}

/* Adds the runs of the attempts that have worked on a check. */
static void add_runs(const struct race *race, const struct opinion *opinions, GArray *runs)
{
    const struct round *round = &race->context.round;
    for (size_t i = 0; i < race->attempts->len; i++) {
        const struct attempt *attempt = race_attempt(race, i);
        if (attempt->state != ATTEMPT_FINISHED ||
            !(round->demands.is_check || (round->repeats_check && attempt->fresh)))
            continue;
        struct run run = attempt->run;
        run.trusted = trust_is_trusted(&opinions[i]);
        if (race->plan.by_width)
            run.launch_probability = plan_launch_probability(race->plan.by_width->pdata[0], i);
        g_array_append_val(runs, run);
    }
}

/* Why a solver that might have answered was not started, or NULL. */
static const char *find_refusal(const struct race *race)
{
    for (size_t i = 0; i < race->attempts->len; i++) {
        enum attempt_state state = race_attempt(race, i)->state;
        if (state == ATTEMPT_POSTPONED || state == ATTEMPT_UNSTARTABLE)
            return race->context.executor->refusal.message;
    }
    return NULL;
}

/* A check whose solvers the server could not start is an error: `unknown` would blame the query. */
static void explain_no_verdict(const struct race *race, const struct trust_question *question,
                               enum ending ending, struct check_result *check)
{
    static const char *const causes[] = {
        [ENDING_TIMEOUT] = "timeout", [ENDING_CANCELLED] = "cancelled"};
    const char *refusal = find_refusal(race);
    GString *reason = g_string_new(causes[ending]);
    if (refusal)
        g_string_append_printf(reason, "%s%s", reason->len ? "; " : "", refusal);
    trust_explain(question, reason);
    check->reason = g_string_free(reason, FALSE);
    if (refusal && ending == ENDING_SETTLED && check->verdict == VERDICT_UNKNOWN &&
        question->demands.is_check)
        check->verdict = VERDICT_ERROR;
}

struct round_result race_sum_up(struct race *race, enum ending ending)
{
    struct round_result result = {
        .check = {.runs = g_steal_pointer(&race->context.runs),
                  .wall_s = race_now_s(race) - race->started_s,
                  .core_s = core_request_core_s(&race->cores) - race->earlier_core_s},
        .timed_out = ending == ENDING_TIMEOUT};
    struct check_result *check = &result.check;
    stop_attempts(race, ending);
    struct trust_question question = race_question(race);
    add_runs(race, question.opinions, check->runs);
    for (size_t i = 0; i < race->attempts->len; i++)
        result.safe_iterations =
            MAX(result.safe_iterations, race_attempt(race, i)->answer.safe_iterations);

    struct trust_decision decision = trust_decide(&question);
    const struct opinion *source = decision.source, *confirmer = decision.confirmer;
    const char *rejection = trust_rejection(&question);
    check->verdict = rejection ? VERDICT_ERROR : decision.verdict;
    result.source = source ? source->candidate->configuration : NULL;
    result.reply = source ? g_strdup(source->answer->reply) : NULL;
    if (source && verdict_is_decided(check->verdict)) {
        check->solver = result.source->name;
        check->confirmer = confirmer ? confirmer->candidate->configuration->name : NULL;
        check->checked =
            confirmer && !source->answer->checked ? CHECKED_SECOND_SOLVER : source->answer->checked;
        result.evidence = g_strdup(source->answer->evidence);
        result.witness = g_strdup(source->answer->witness);
    } else if (rejection) {
        check->reason = g_strconcat(rejection, question.eligible->lacking, NULL);
    } else {
        explain_no_verdict(race, &question, ending, check);
    }
    return result;
}
