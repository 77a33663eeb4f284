/* tune: the inputs wait on the connection, until one request tunes for them all. */
#include "base/text.h"
#include "server/handlers/handlers.h"
#include "server/handlers/task.h"
#include "server/input.h"
#include "server/wire_values.h"

enum { PROGRESS_STEPS = 1000 };

#define DEFAULT_BUDGET_S 300.0
#define DEFAULT_LIMIT_S 2.0

static void stage(struct request *request)
{
    const Vsel__TuneInput *asked = request->message->tune_input;
    struct connection *connection = request->connection;
    const struct c_task *task = request->task;
    const struct tuning_input *first =
        connection->tuning_inputs->len ? connection->tuning_inputs->pdata[0] : NULL;
    size_t bytes = task ? task->source.text->len : request->script->text->len;
    if (first && !first->input.script == !task) {
        request_refuse(request, "SMT scripts and C tasks are tuned for apart; give only one kind");
        return;
    }
    for (size_t i = 0; i < (task ? task->goal_count : 1); i++) {
        struct goal_input input = {
            task ? NULL : g_string_new_len(request->script->text->str, (gssize)bytes),
            task ? &c_task_ref(task)->goals[i] : NULL};
        g_ptr_array_add(connection->tuning_inputs,
                        tuning_input_new(input, asked->name, asked->family, request->owner));
    }
    connection->tuning_bytes += bytes;
    connection->account->held_bytes += bytes;
    request_succeed(request);
}

static void start_input(struct request *request)
{
    if (request->kind == KIND_C)
        task_prepare(request, 0, stage);
    else
        stage(request);
}

const struct handler tune_input_handler = {true, 0, .start = start_input};

struct tune {
    struct tuning *tuning;
    uint64_t steps;
};

static void on_progress(void *owner, double fraction)
{
    struct request *request = owner;
    struct tune *tune = request->state;
    Vsel__Progress progress = VSEL__PROGRESS__INIT;
    progress.done = (uint64_t)(fraction * PROGRESS_STEPS);
    progress.total = PROGRESS_STEPS;
    if (progress.done == tune->steps)
        return;
    tune->steps = progress.done;
    request_reply(request, FRAME_REPLY(PROGRESS, progress, &progress));
    request_flush(request);
}

static void reply_found(struct request *request, const struct configuration *configuration,
                        unsigned wins, bool is_rejected)
{
    g_autofree char *flags = g_utf8_make_valid(configuration->all_flags, -1);
    Vsel__Found found = VSEL__FOUND__INIT;
    found.solver = (char *)configuration->name;
    found.flags = flags;
    found.only = configuration->only ? (char *)verdict_name(configuration->only) : NULL;
    found.wins = wins;
    found.rejected = is_rejected;
    request_reply(request, FRAME_REPLY(FOUND, found, &found));
}

static void on_ended(void *owner, const struct tuning_result *result)
{
    struct request *request = owner;
    for (size_t i = 0; result->finalists && i < result->finalists->len; i++) {
        const struct finalist *finalist = &g_array_index(result->finalists, struct finalist, i);
        if (finalist->wins)
            reply_found(request, finalist->configuration, finalist->wins, false);
    }
    for (size_t i = 0; result->rejected && i < result->rejected->len; i++)
        reply_found(request, result->rejected->pdata[i], 0, true);
    g_autofree char *selector = wire_selector_id(result->selector);
    g_autofree char *reason = g_utf8_make_valid(result->outcome ? result->outcome : "", -1);
    Vsel__Tuned tuned = VSEL__TUNED__INIT;
    tuned.kind = (char *)kind_name(result->kind);
    tuned.searched = result->searched;
    tuned.set_aside = result->set_aside;
    tuned.configurations = result->tried;
    tuned.trials = result->trials;
    tuned.resumed = result->resumed;
    tuned.par2_before = result->before.par2_s;
    tuned.par2_after = result->after.par2_s;
    tuned.solved_before = result->before.solved;
    tuned.solved_after = result->after.solved;
    tuned.model = selector;
    tuned.reason = reason;
    request_reply(request, FRAME_REPLY(TUNED, tuned, &tuned));
    request_finish(request, result->has_failed ? VSEL__DONE__CODE__FAILED : VSEL__DONE__CODE__OK,
                   result->has_failed ? reason : "");
}

static void start(struct request *request)
{
    static const struct tuning_events events = {on_progress, on_ended};
    const Vsel__Tune *asked = request->message->tune;
    struct connection *connection = request->connection;
    /* Its runs are cut short, and must not replace a collection's. */
    g_autofree char *dataset =
        g_strconcat(asked->dataset, *asked->dataset ? "-" : "", "tuned", NULL);
    if (!input_check_timeout(request, asked->timeout_s) ||
        !input_check_timeout(request, asked->budget_s) || !input_check_dataset(request, dataset))
        return;
    if (!connection->tuning_inputs->len) {
        request_refuse(request, "there are no inputs to tune for");
        return;
    }
    struct tuning_order order = {
        connection->tuning_inputs,
        input_limit_s(request, asked->timeout_s > 0 ? asked->timeout_s : DEFAULT_LIMIT_S),
        asked->budget_s > 0 ? asked->budget_s : DEFAULT_BUDGET_S,
        asked->seed,
        dataset,
        request->server->options->as_job,
        request_requester(request)};
    connection->tuning_inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tuning_input_free);
    request->held_bytes += connection->tuning_bytes;
    connection->tuning_bytes = 0;
    ((struct tune *)request->state)->tuning =
        tuning_start(&request->server->online.auto_tuner.site, &order, &events, request);
}

static void stop(struct request *request)
{
    struct tune *tune = request->state;
    if (tune->tuning)
        tuning_close(g_steal_pointer(&tune->tuning));
}

const struct handler tune_handler = {false, sizeof(struct tune), start, .stop = stop};

static void reply_input(const char *name, const char *family, void *request)
{
    Vsel__TuneInput input = VSEL__TUNE_INPUT__INIT;
    input.name = (char *)name;
    input.family = (char *)family;
    request_reply(request, FRAME_REPLY(INPUT, input, &input));
}

static int list_inputs(struct request *request, struct database *db, struct error *error)
{
    const char *dataset = request->message->list_inputs;
    if (!catalog_inputs(db, dataset, reply_input, request))
        return error_set(
            error, -ENOENT,
            "there is no data set %.100s of this machine's runs; `vselctl status` lists them",
            dataset);
    return 0;
}

static void start_listing(struct request *request)
{
    request_store(request, list_inputs, request_succeed);
}

const struct handler list_inputs_handler = {false, 0, .start = start_listing};
