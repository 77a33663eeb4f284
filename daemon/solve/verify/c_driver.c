#include "solve/verify/c_driver.h"

#include "base/text.h"
#include "c/execution_output.h"
#include "c/trace.h"
#include "c/verifier_output.h"
#include "c/writer.h"
#include "race/attempt.h"
#include "solve/verify/c_command.h"
#include "solve/verify/c_eligibility.h"

enum { BOUND_GROWTH = 3 };

struct verifier_run {
    struct c_writer writer;
    GString *output;
    unsigned bound;     /* on loops, or 0 */
    struct answer held; /* what its earlier processes have found */
    char *inputs;       /* of the held counterexample, while that is being run */
};

static struct verifier_run *run_of(const struct attempt *attempt)
{
    return attempt->work;
}

static const struct c_goal *goal_of(const struct attempt *attempt)
{
    return attempt->context->round.input;
}

static const struct verifier *verifier_of(const struct attempt *attempt)
{
    return &attempt->configuration->solver->verifier;
}

static void forget(void *work)
{
    struct verifier_run *run = work;
    text_free(run->output);
    answer_clear(&run->held);
    g_free(run->inputs);
    g_free(run);
}

static void fill(void *owner, GString *out, size_t bytes)
{
    c_writer_fill(&run_of(owner)->writer, out, bytes);
}

static void on_output(void *owner, const char *bytes, size_t length)
{
    GString *output = run_of(owner)->output;
    size_t from = output->len;
    g_string_append_len(output, bytes, (gssize)length);
    for (char *zero = output->str + from; (zero += strlen(zero)) < output->str + output->len;)
        *zero = ' '; /* or it would hide what follows */
}

static void on_ended(void *owner, const struct process_end *end);

/* Starts the configuration, which is the attempt's own unless it runs a counterexample. */
static int launch(struct attempt *attempt, const struct configuration *configuration,
                  struct error *error)
{
    static const struct process_events events = {fill, on_output, on_ended};
    const struct c_goal *goal = goal_of(attempt);
    struct verifier_run *run = run_of(attempt);
    c_writer_init(&run->writer, goal->task, goal, &configuration->solver->verifier);
    run->writer.inputs = run->inputs;
    g_string_truncate(run->output, 0);

    g_auto(GStrv) words = c_command_with_bound(attempt->candidate, run->bound);
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    struct launch_files files = c_command_files(goal, units);
    return attempt_launch(attempt, &(struct launch){configuration, words, &files}, &events, error);
}

/* Returns false if the server has no room for another process. What is held is then the answer. */
static bool go_on_with(struct attempt *attempt, const struct configuration *configuration)
{
    return launch(attempt, configuration, &(struct error){""}) == 0;
}

static bool grow_bound(struct attempt *attempt)
{
    struct verifier_run *run = run_of(attempt);
    if (run->bound > C_MAX_UNWIND / BOUND_GROWTH ||
        !patterns_match(&verifier_of(attempt)->growing, attempt->configuration->name, NULL))
        return false;
    run->bound *= BOUND_GROWTH;
    return go_on_with(attempt, attempt->configuration);
}

static bool run_counterexample(struct attempt *attempt)
{
    const struct c_goal *goal = goal_of(attempt);
    const struct solver *runner =
        c_eligibility_runner(goal, attempt->context->round.eligible->config);
    if (!runner || !verifier_of(attempt)->patterns[OUTPUT_INPUT].text)
        return false;
    struct verifier_run *run = run_of(attempt);
    run->inputs = c_trace_inputs(goal->task, verifier_of(attempt), run->held.reply);
    return go_on_with(attempt, &runner->base);
}

/* A bound of n lets each loop go round n - 1 times, and then be left. */
static void note_bound(const struct attempt *attempt, struct answer *answer)
{
    unsigned iterations = run_of(attempt)->bound - 1;
    if (!iterations || attempt->candidate->distrust[VERDICT_TRUE] ||
        candidate_distrust_by_output(attempt->candidate, run_of(attempt)->output->str,
                                     VERDICT_TRUE))
        return;
    answer->safe_iterations = iterations;
    g_free(answer->detail);
    answer->detail = g_strdup_printf("no violation within %u iteration%s of each loop", iterations,
                                     iterations > 1 ? "s" : "");
}

/* Returns true if another process goes on with the work. */
static bool read_verifier(struct attempt *attempt, const struct process_end *end)
{
    struct verifier_run *run = run_of(attempt);
    struct answer *answer = &run->held;
    unsigned safe_iterations = answer->safe_iterations;
    answer_clear(answer);
    answer->safe_iterations = safe_iterations;
    GString *output = run->output;
    size_t printed = output->len - MIN(end->collected_bytes, output->len);
    answer->witness = printed < output->len ? g_strdup(output->str + printed) : NULL;
    g_string_truncate(output, printed);
    bool at_bound =
        c_read_output(goal_of(attempt), verifier_of(attempt),
                      &(struct c_output){output->str, end->exit_status, run->writer.mark}, answer);
    candidate_hold(attempt->candidate, answer);
    answer->distrust = candidate_distrust_by_output(attempt->candidate, output->str,
                                                    run_status_verdict(answer->status));
    if (at_bound && run->bound) {
        note_bound(attempt, answer);
        return grow_bound(attempt);
    }
    return answer->status == RUN_FALSE && run_counterexample(attempt);
}

/* The sanitizers miss some invalid accesses, so only a failed assertion can be contradicted. */
static bool is_contradicted(const struct attempt *attempt, const struct c_execution *execution)
{
    const struct verifier_run *run = run_of(attempt);
    const struct c_goal *goal = goal_of(attempt);
    return !run->held.distrust && !attempt->candidate->distrust[VERDICT_FALSE] &&
           (goal->property == PROPERTY_UNREACH_CALL || !strstr(run->held.evidence, "\nfault\t")) &&
           c_execution_contradicts(execution, goal, run->inputs);
}

static void read_execution(struct attempt *attempt)
{
    struct verifier_run *run = run_of(attempt);
    struct answer *answer = &run->held;
    struct c_execution execution;
    c_execution_read(&execution, goal_of(attempt)->task, run->output->str);
    if (c_goal_wanted_endings(goal_of(attempt)) >> execution.ending & 1) {
        answer->status = RUN_FALSE;
        answer->served = true;
        answer->checked = CHECKED_EXECUTION;
        g_free(answer->evidence);
        answer->evidence = g_steal_pointer(&execution.evidence);
        answer->reply = answer->reply ? answer->reply : g_steal_pointer(&execution.report);
    } else if (run->inputs && is_contradicted(attempt, &execution)) {
        answer_clear(answer);
        *answer = (struct answer){
            RUN_BAD_MODEL,
            .detail = g_strdup("the program runs well on the inputs of its counterexample")};
    } else if (!run->inputs && execution.ending == C_ENDING_NORMAL) {
        *answer = (struct answer){
            RUN_UNKNOWN, true,
            .detail = g_strdup("the program takes no inputs, and one run shows nothing")};
    } else if (!run->inputs) {
        *answer =
            (struct answer){RUN_UNKNOWN, true, .detail = c_execution_failure(run->output->str)};
    }
    c_execution_done(&execution);
}

/* A counterexample counts even if there was no time to run it. */
static void cut_short(struct attempt *attempt)
{
    struct verifier_run *run = run_of(attempt);
    answer_clear(&attempt->answer);
    attempt->answer = run->held;
    attempt->answer.status = run->inputs ? run->held.status : RUN_CENSORED;
    attempt->answer.served &= run->inputs != NULL;
    run->held = (struct answer){.status = RUN_CENSORED};
}

static void on_ended(void *owner, const struct process_end *end)
{
    struct attempt *attempt = owner;
    struct verifier_run *run = run_of(attempt);
    struct answer *answer = &attempt->answer;
    bool has_exited = end->status == RUN_CRASH;
    if (has_exited && (run->inputs || verifier_of(attempt)->runs_program)) {
        read_execution(attempt);
    } else if (has_exited && read_verifier(attempt, end)) {
        if (run->inputs) {
            attempt_begin_checking(attempt);
            attempt_announce(attempt);
        }
        return;
    }
    struct answer found = run->held;
    cut_short(attempt);
    answer->status = has_exited || run->inputs ? found.status : end->status;
    answer->served = found.served;
    if (answer->status == end->status) {
        g_autofree char *said = answer->detail ? answer->detail : g_strdup(end->diagnostics);
        answer->detail = g_strdup_printf("%s%s%s", end->detail, *said ? ": " : "", said);
    }
    attempt_stop(attempt, end->status);
    attempt_announce(attempt);
}

static int begin(struct attempt *attempt, struct error *error)
{
    struct verifier_run *run = attempt->work = g_new(struct verifier_run, 1);
    *run = (struct verifier_run){.output = g_string_new(NULL),
                                 .bound = c_command_bound(attempt->candidate),
                                 .held.status = RUN_CENSORED};
    return launch(attempt, attempt->configuration, error);
}

const struct driver c_driver = {begin, .forget = forget, .cut_short = cut_short};
