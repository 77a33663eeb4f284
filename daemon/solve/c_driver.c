#include "base/text.h"
#include "c/reading.h"
#include "c/writer.h"
#include "race/driver.h"

struct verifying {
    struct c_writer writer;
    GString *output;
};

static void forget(void *work)
{
    text_free(((struct verifying *)work)->output);
    g_free(work);
}

static void fill(void *owner, GString *out, size_t bytes)
{
    struct verifying *verifying = ((struct attempt *)owner)->work;
    c_writer_fill(&verifying->writer, out, bytes);
}

static void on_output(void *owner, const char *bytes, size_t length)
{
    GString *output = ((struct verifying *)((struct attempt *)owner)->work)->output;
    size_t from = output->len;
    g_string_append_len(output, bytes, (gssize)length);
    for (char *zero = output->str + from; (zero += strlen(zero)) < output->str + output->len;)
        *zero = ' '; /* or it would hide what follows */
}

static void read_answer(struct attempt *attempt, const struct process_end *end)
{
    struct verifying *verifying = attempt->work;
    GString *output = verifying->output;
    size_t printed = output->len - MIN(end->collected_bytes, output->len);
    g_autofree char *witness = printed < output->len ? g_strdup(output->str + printed) : NULL;
    g_string_truncate(output, printed);
    c_read_output(attempt->context->round.goal, attempt->candidate,
                  &(struct c_output){output->str, end->exit_status, verifying->writer.mark},
                  &attempt->answer);
    attempt->answer.witness = g_steal_pointer(&witness);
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
    attempt->context->on_news(attempt->context);
}

static int begin(struct attempt *attempt, struct error *error)
{
    static const struct process_events events = {fill, on_output, on_ended};
    const struct race_context *context = attempt->context;
    const struct c_goal *goal = context->round.goal;
    const struct verifier *verifier = &attempt->configuration->solver->verifier;
    struct verifying *verifying = attempt->work = g_new(struct verifying, 1);
    c_writer_init(&verifying->writer, goal->task, goal, verifier);
    verifying->output = g_string_new(NULL);

    struct process_limits limits = context->limits;
    limits.stage =
        goal->task->question.wants_witness && verifier->witness_file ? verifier->witness_file : "";
    return process_start(context->processes, (char **)attempt->candidate->command->pdata, limits,
                         &events, attempt, &attempt->process, error);
}

const struct driver c_driver = {begin, .forget = forget};
