#include "solve/verify/c_driver.h"

#include "base/text.h"
#include "c/verifier_output.h"
#include "c/writer.h"
#include "race/attempt.h"

struct verifier_run {
    struct c_writer writer;
    GString *output;
};

static struct verifier_run *run_of(const struct attempt *attempt)
{
    return attempt->work;
}

static void forget(void *work)
{
    text_free(((struct verifier_run *)work)->output);
    g_free(work);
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

static void read_answer(struct attempt *attempt, const struct process_end *end)
{
    struct answer *answer = &attempt->answer;
    GString *output = run_of(attempt)->output;
    size_t printed = output->len - MIN(end->collected_bytes, output->len);
    answer->witness = printed < output->len ? g_strdup(output->str + printed) : NULL;
    g_string_truncate(output, printed);
    c_read_output(attempt->context->round.input, &attempt->configuration->solver->verifier,
                  &(struct c_output){output->str, end->exit_status, run_of(attempt)->writer.mark},
                  answer);
    candidate_hold(attempt->candidate, answer);
    answer->distrust = candidate_distrust_by_output(attempt->candidate, output->str,
                                                    run_status_verdict(answer->status));
}

static void on_ended(void *owner, const struct process_end *end)
{
    struct attempt *attempt = owner;
    struct answer *answer = &attempt->answer;
    answer->status = end->status;
    if (end->status == RUN_CRASH)
        read_answer(attempt, end);
    if (answer->status == end->status) {
        g_autofree char *said = answer->detail ? answer->detail : g_strdup(end->diagnostics);
        answer->detail = g_strdup_printf("%s%s%s", end->detail, *said ? ": " : "", said);
    }
    attempt_stop(attempt, end->status);
    attempt_announce(attempt);
}

static int begin(struct attempt *attempt, struct error *error)
{
    static const struct process_events events = {fill, on_output, on_ended};
    const struct race_context *context = attempt->context;
    const struct c_goal *goal = context->round.input;
    const struct verifier *verifier = &attempt->configuration->solver->verifier;
    struct verifier_run *run = attempt->work = g_new(struct verifier_run, 1);
    c_writer_init(&run->writer, goal->task, goal, verifier);
    run->output = g_string_new(NULL);

    struct process_limits limits = context->limits;
    limits.stage =
        goal->task->question.wants_witness && verifier->witness_file ? verifier->witness_file : "";
    return context->executor->ops->start(context->executor,
                                         (char **)attempt->candidate->command->pdata, limits,
                                         &events, attempt, &attempt->process, error);
}

const struct driver c_driver = {begin, .forget = forget};
