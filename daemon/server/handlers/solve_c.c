/* `solve` and `collect` for a C task: its goals are verified, and the client is told. */
#include "base/clock.h"
#include "server/handlers/collection.h"
#include "server/handlers/handlers.h"
#include "server/handlers/solving.h"
#include "server/handlers/task.h"
#include "server/input.h"
#include "server/wire.h"
#include "server/wire_evidence.h"
#include "solve/verify/c_verification.h"

struct solve_c {
    struct solving solving;
    struct verification *verification;
};

static void on_report(void *owner, const struct report *report, bool finished)
{
    solving_record(owner, report);
    solving_end_record(owner, finished);
}

static Vsel__Part describe_goal(const struct c_goal *goal, const struct check_result *check)
{
    Vsel__Part part = VSEL__PART__INIT;
    part.property = (char *)property_name(goal->property);
    part.number = goal->number;
    part.verdict = (char *)verdict_name(check->verdict);
    part.solver = (char *)(check->solver ? check->solver : "");
    part.wall_s = check->wall_s;
    return part;
}

static void reply_text(struct request *request, Vsel__Reply__BodyCase kind, const char *text)
{
    wire_reply_bytes(request, kind, text, strlen(text));
}

static void reply_evidence(struct request *request, const struct task_result *result)
{
    const struct c_source *source = &result->task->source;
    const struct round_result *decisive = &result->goals[result->decisive].round;
    bool violated = result->check.verdict == VERDICT_FALSE;
    g_autofree char *trace =
        c_source_restore_names(source, violated ? decisive->reply : NULL, false);
    g_autofree char *witness = c_source_restore_names(source, decisive->witness, true);
    g_autofree char *output =
        g_strconcat(verdict_name(result->check.verdict), "\n", trace, *trace ? "\n" : "", NULL);
    reply_text(request, VSEL__REPLY__BODY_OUTPUT, output);
    /* No verifier has seen the whole of a task that was proved goal by goal. */
    if (violated || result->task->goal_count == 1)
        reply_text(request, VSEL__REPLY__BODY_WITNESS, witness);
}

/* A strict goal stands for two properties. A violation with a fault is of the second. */
static void append_properties(GString *out, const struct c_goal *goal, enum verdict verdict,
                              bool has_fault)
{
    bool is_both = goal->property == PROPERTY_ASSERTIONS && c_goal_is_strict(goal);
    bool is_false = verdict == VERDICT_FALSE;
    if (!(is_both && is_false && has_fault))
        g_string_append_printf(out, "%s%s", out->len ? "," : "", property_name(goal->property));
    if (is_both && (!is_false || has_fault))
        g_string_append_printf(out, "%s%s", out->len ? "," : "", property_name(PROPERTY_DEFINED));
}

/* What holds for every goal that has not been proved. */
static unsigned safe_iterations_of(const struct task_result *result)
{
    unsigned least = UINT_MAX;
    for (size_t i = 0; i < result->task->goal_count; i++)
        if (result->goals[i].round.check.verdict != VERDICT_TRUE)
            least = MIN(least, result->goals[i].round.safe_iterations);
    return result->check.verdict == VERDICT_UNKNOWN ? least : 0;
}

static void reply_check(struct request *request, const struct task_result *result)
{
    const struct c_task *task = result->task;
    enum verdict verdict = result->check.verdict;
    Vsel__Check more = VSEL__CHECK__INIT;
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    wire_evidence(&more, result->goals[result->decisive].round.evidence, task, memory);
    g_autofree Vsel__Part *parts = g_new(Vsel__Part, task->goal_count);
    g_autofree Vsel__Part **list = g_new(Vsel__Part *, task->goal_count);
    g_autoptr(GString) properties = g_string_new(NULL);
    for (size_t i = 0; i < task->goal_count; i++) {
        parts[i] = describe_goal(&task->goals[i], &result->goals[i].round.check);
        list[i] = &parts[i];
        if (verdict == VERDICT_TRUE ? parts[i].number == 1 : i == result->decisive)
            append_properties(properties, &task->goals[i], verdict, *more.fault);
    }
    more.property = properties->str;
    more.n_parts = task->goal_count;
    more.parts = list;
    more.vacuous = result->vacuous;
    more.safe_iterations = safe_iterations_of(result);
    more.n_assumed_contracts = task->contracts.assumed->len;
    more.assumed_contracts = (char **)task->contracts.assumed->pdata;
    g_autofree char *reason = c_source_restore_names(&task->source, result->check.reason, false);
    struct check_result named = result->check;
    named.reason = reason;
    wire_reply_check(request, &named, more);
}

static void stop(struct request *request)
{
    g_clear_pointer(&((struct solve_c *)request->state)->verification, verification_close);
}

/* A proof of nothing is easy to mistake for a proof. */
static const char *remark_on(const struct task_result *result)
{
    const struct c_goal *goal = &result->task->goals[result->decisive];
    bool empty = goal->property == PROPERTY_ASSERTIONS && !c_goal_is_strict(goal) &&
                 goal->features[C_checked_calls] == 0;
    return empty && result->check.verdict == VERDICT_TRUE
               ? "the program has no assertions; --property names other things to check"
               : "";
}

static void on_ended(void *owner, const struct task_result *result)
{
    struct request *request = owner;
    const char *remark = remark_on(result);
    reply_evidence(request, result);
    reply_check(request, result);
    stop(request);
    solving_finish(request, remark);
}

/* 0 for a collection, whose limit is for each verifier. */
static double limit_of(const struct request *request)
{
    if (is_collection(request))
        return 0;
    const Vsel__Solve *asked = request->message->solve;
    return input_limit_s(request, limit_least(asked->timeout_s, asked->check_timeout_s));
}

static void start_verification(struct request *request)
{
    static const struct verification_events events = {on_report, on_ended};
    struct solve_setup setup = solving_begin(request);
    setup.race.limit_s = limit_least(setup.race.limit_s, limit_of(request));
    ((struct solve_c *)request->state)->verification =
        verification_start(&setup, g_steal_pointer(&request->task),
                           g_steal_pointer(&request->eligible), &events, request);
}

static void prepare(struct request *request)
{
    task_prepare(request, limit_of(request), start_verification);
}

static void start(struct request *request)
{
    solving_start(request, prepare);
}

const struct handler solve_c_handler = {true, sizeof(struct solve_c), start, stop,
                                        .release = solving_release};
