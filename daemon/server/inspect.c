/* features and select: what vsel sees in an input, and what it would run. */
#include "base/clock.h"
#include "race/planner.h"
#include "server/handlers.h"
#include "server/input.h"
#include "server/models.h"
#include "server/wire.h"

/* Fails only if the text cannot be read: one that no installed solver takes still has features. */
static int read_whole(struct request *request, struct error *error)
{
    input_read(request, NULL);
    const char *fault = request->task->script->fault;
    return fault ? error_set(error, -EINVAL, "%s", fault) : 0;
}

static int reply_features(struct request *request, struct error *error)
{
    int r = read_whole(request, error);
    if (r < 0)
        return r;
    Vsel__Features features = VSEL__FEATURES__INIT;
    features.logic = request->task->logic;
    features.n_names = features.n_values = smt_feature_count();
    features.names = (char **)smt_feature_names();
    features.values = request->task->features;
    features.features_s = request->features_s;
    request_reply(request, FRAME_REPLY(FEATURES, features, &features));
    return 0;
}

static void start_features(struct request *request)
{
    request_work(request, reply_features, request_succeed);
}

const struct handler features_handler = {.takes_input = true, .start = start_features};

/* Plans over the model's own solvers, installed or not, and adds their names to `names`. */
static struct plan *plan_over_model(const struct request *request, struct plan_request asked,
                                    GPtrArray *names)
{
    const struct model *model = request->model;
    const Stored__Part *part = model_part(model, request->task->logic);
    asked.part = part ? part : model_part(model, "");
    asked.features = request->task->features;
    asked.solvers = asked.part->n_solvers;
    g_autofree int *columns = g_new(int, asked.solvers);
    asked.columns = columns;
    for (size_t c = 0; c < asked.solvers; c++) {
        columns[c] = (int)c;
        g_ptr_array_add(names, model->stored->solvers[asked.part->solvers[c]]->name);
    }
    return model_plan(model, &asked);
}

static void reply_slices(struct request *request, const struct plan *plan, const GPtrArray *names,
                         int64_t model_id, double overhead_s)
{
    g_autofree Vsel__Slice *slices = g_new(Vsel__Slice, plan->slices->len);
    g_autofree Vsel__Slice **list = g_new(Vsel__Slice *, plan->slices->len);
    for (size_t i = 0; i < plan->slices->len; i++) {
        const struct slice *slice = &g_array_index(plan->slices, struct slice, i);
        list[i] = &slices[i];
        vsel__slice__init(list[i]);
        list[i]->lane = (uint32_t)slice->lane;
        list[i]->solver = names->pdata[slice->solver];
        list[i]->limit_s = slice->limit_s;
    }
    g_autofree char *model = wire_model_id(model_id);
    Vsel__Plan message = VSEL__PLAN__INIT;
    message.logic = request->task->logic;
    message.model = model;
    message.n_slices = plan->slices->len;
    message.slices = list;
    message.overhead_s = overhead_s;
    request_reply(request, FRAME_REPLY(PLAN, plan, &message));
}

static int reply_plan(struct request *request, struct error *error)
{
    const Vsel__Select *asked = request->message->select;
    double started_s = clock_now_s();
    int r = read_whole(request, error);
    if (r < 0)
        return r;

    const struct smt_task *task = request->task;
    size_t lanes = asked->cores ? asked->cores : request->config->settings.cores;
    double limit_s = input_limit_s(request, asked->timeout_s);
    bool learned = *asked->model || planner_model_applies(task, request->model);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(plan_t) plan = NULL;
    if (*asked->model) {
        limit_s = limit_s > 0 ? limit_s : request->config->settings.horizon_s;
        plan = plan_over_model(request, (struct plan_request){.lanes = lanes, .limit_s = limit_s},
                               names);
    } else if (!task->candidates->len || (task->fault && !task->steps->len)) {
        return error_set(error, -EINVAL, "%s",
                         task->fault ? task->fault : "no solver can take this script");
    } else {
        for (size_t i = 0; i < task->candidates->len; i++)
            g_ptr_array_add(
                names,
                (char *)g_array_index(task->candidates, struct smt_candidate, i).solver->name);
        plan = planner_plan(task, learned ? request->model : NULL, lanes, limit_s);
    }
    reply_slices(request, plan, names, learned ? request->model_id : 0, clock_now_s() - started_s);
    return 0;
}

static void select_with_model(struct request *request)
{
    request_work(request, reply_plan, request_succeed);
}

static void start_select(struct request *request)
{
    const Vsel__Select *asked = request->message->select;
    if (!input_check_timeout(request, asked->timeout_s))
        return;
    if (*asked->model)
        models_fetch(request, asked->model, select_with_model);
    else
        select_with_model(request);
}

const struct handler select_handler = {.takes_input = true, .start = start_select};
