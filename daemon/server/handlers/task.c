#include "server/handlers/task.h"

#include "base/clock.h"
#include "server/input.h"
#include "solve/verify/c_eligibility.h"

/* Of a request's limit. The rest is left for the built-in schedule. */
#define EXTRACTOR_SHARE 0.75

static int read_goals(const Vsel__Task *asked, struct c_question *question, struct error *error)
{
    question->properties = asked->n_goals ? 0 : PROPERTIES_BY_DEFAULT;
    for (size_t i = 0; i < asked->n_goals; i++) {
        const Vsel__Goal *goal = asked->goals[i];
        int property = property_parse(goal->property);
        int expected = *goal->expected ? verdict_parse(goal->expected) : VERDICT_UNKNOWN;
        if (property < 0)
            return error_set(error, -EINVAL, "the property must be %s, not \"%.100s\"",
                             PROPERTY_NAMES, goal->property);
        if (expected != VERDICT_UNKNOWN && expected != VERDICT_TRUE && expected != VERDICT_FALSE)
            return error_set(error, -EINVAL, "an expected verdict must be true, false or unknown");
        question->properties |= 1U << property;
        question->expected[property] = (enum verdict)expected;
    }
    if (question->properties >> PROPERTY_CONTRACTS & 1 &&
        question->properties != 1U << PROPERTY_CONTRACTS)
        return error_set(error, -EINVAL,
                         "contracts must be the only property; it includes the assertions and "
                         "undefined behaviour");
    /* One run of a verifier checks both. */
    question->strict = (question->properties & PROPERTIES_BY_DEFAULT) == PROPERTIES_BY_DEFAULT;
    question->properties &= question->strict ? ~(1U << PROPERTY_DEFINED) : ~0U;
    return 0;
}

static int check_function(const char *name, struct error *error)
{
    if (is_c_identifier(name))
        return 0;
    return error_set(error, -EINVAL, "\"%.100s\" is not the name of a function", name);
}

static int read_question(const Vsel__Task *asked, struct c_question *question, struct error *error)
{
    *question = (struct c_question){
        .arm = g_ascii_strcasecmp(asked->architecture, "arm") == 0,
        .unwind = asked->unwind,
        .ilp32 = g_ascii_strcasecmp(asked->data_model, "ILP32") == 0,
        .entry = *asked->function ? asked->function : "main",
        .error_function = *asked->error_function ? asked->error_function : NULL,
        .harmless = asked->harmless,
        .harmless_count = asked->n_harmless,
        .inlined = asked->inlined,
        .inlined_count = asked->n_inlined,
        .most_goals = asked->parts,
        .wants_witness = asked->witness,
    };
    if (*asked->data_model && !question->ilp32 &&
        g_ascii_strcasecmp(asked->data_model, "LP64") != 0)
        return error_set(error, -EINVAL, "the data model must be ILP32 or LP64, not \"%.100s\"",
                         asked->data_model);
    if (*asked->architecture && !question->arm &&
        g_ascii_strcasecmp(asked->architecture, "x86") != 0)
        return error_set(error, -EINVAL, "the architecture must be x86 or arm, not \"%.100s\"",
                         asked->architecture);
    if (asked->unwind > C_MAX_UNWIND)
        return error_set(error, -EINVAL, "the bound on loops can be at most %d", C_MAX_UNWIND);
    if (asked->parts > C_MAX_GOALS || asked->n_harmless + asked->n_inlined > C_MAX_HARMLESS ||
        asked->n_unit_bytes > C_MAX_UNITS)
        return error_set(
            error, -EINVAL,
            "a task can have at most %d parts, %d harmless or inlined functions and %d files",
            C_MAX_GOALS, C_MAX_HARMLESS, C_MAX_UNITS);
    int r = check_function(question->entry, error);
    if (r == 0 && question->error_function)
        r = check_function(question->error_function, error);
    for (size_t i = 0; r == 0 && i < asked->n_harmless; i++)
        r = check_function(asked->harmless[i], error);
    return r < 0 ? r : read_goals(asked, question, error);
}

static int scan(struct request *request, struct error *error)
{
    const Vsel__Task *asked = request->message->task;
    double started_s = clock_now_s();
    struct c_question question;
    int r = read_question(asked, &question, error);
    if (r < 0)
        return r;
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint64_t total = 0;
    for (size_t i = 0; i < MAX(asked->n_unit_bytes, 1); i++) {
        total += asked->n_unit_bytes ? asked->unit_bytes[i] : request->program->len;
        g_array_append_vals(ends, &(uint32_t){(uint32_t)total}, 1);
    }
    if (total != request->program->len)
        return error_set(error, -EINVAL, "unit_bytes does not add up to the input's size");
    r = c_task_new(g_steal_pointer(&request->program), ends, &question, &request->task, error);
    if (r == 0)
        request->task->features_s = clock_now_s() - started_s;
    return r;
}

static int split(struct request *request, struct error *error)
{
    (void)error;
    c_task_split(request->task);
    request->eligible = c_eligibility_of_task(request->task, request->config, &request->portfolio);
    return 0;
}

static void on_extracted(void *owner, int result, const struct error *error)
{
    struct request *request = owner;
    g_clear_pointer(&request->extraction, extraction_close);
    if (result < 0)
        request_fail(request, result, error);
    else
        request_work(request, split, request->next);
}

static void extract(struct request *request)
{
    struct race_setup setup = input_race_setup(request, 1, 0);
    setup.limit_s = request->extractor_limit_s;
    if (request->message->body_case == VSEL__REQUEST__BODY_COLLECT)
        setup.priority = PRIORITY_COLLECT;
    request->extraction = extraction_start(&setup, request->task, on_extracted, request);
}

void task_prepare(struct request *request, double limit_s, void (*then)(struct request *))
{
    request->next = then;
    request->extractor_limit_s =
        limit_least(limit_s * EXTRACTOR_SHARE, MAX(request->config->settings.horizon_s, 1));
    request_work(request, scan, extract);
}
