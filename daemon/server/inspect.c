/* features and select: what vsel sees in an input, and what it would run. */
#include "base/clock.h"
#include "race/planner.h"
#include "server/handlers.h"
#include "server/input.h"
#include "server/models.h"
#include "server/wire.h"
#include "smt/survey.h"

static int survey_input(struct request *request, enum smt_survey_extra extra, struct error *error)
{
    return smt_survey(g_steal_pointer(&request->script), request->config, extra, request->state,
                      error);
}

static void release(struct request *request)
{
    smt_survey_done(request->state);
}

static int reply_features(struct request *request, struct error *error)
{
    struct smt_survey *survey = request->state;
    int r = survey_input(request, SMT_SURVEY_NOTHING, error);
    if (r < 0)
        return r;
    Vsel__Features features = VSEL__FEATURES__INIT;
    features.logic = survey->logic;
    features.n_names = features.n_values = smt_feature_count();
    features.names = (char **)smt_feature_names();
    features.values = survey->features;
    features.features_s = survey->features_s;
    request_reply(request, FRAME_REPLY(FEATURES, features, &features));
    return 0;
}

static void start_features(struct request *request)
{
    request_work(request, reply_features, request_succeed);
}

const struct handler features_handler = {true, sizeof(struct smt_survey), start_features,
                                         .release = release};

/* Plans over the model's own solvers, installed or not, and adds their names to `names`. */
static struct plan *plan_over_model(const struct request *request, struct plan_request asked,
                                    GPtrArray *names)
{
    const struct model *model = request->model;
    const struct smt_survey *survey = request->state;
    const Stored__Part *part = model_part(model, survey->logic);
    asked.part = part ? part : model_part(model, "");
    asked.features = survey->features;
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
    message.logic = ((struct smt_survey *)request->state)->logic;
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
    const struct smt_survey *survey = request->state;
    int r = survey_input(request, *asked->model ? SMT_SURVEY_NOTHING : SMT_SURVEY_FIELD, error);
    if (r < 0)
        return r;

    const struct smt_field *field = survey->field;
    size_t lanes = asked->cores ? asked->cores : request->config->settings.cores;
    double limit_s = limit_least(input_limit_s(request, asked->timeout_s), survey->limit_s);
    limit_s = limit_s > 0 ? limit_s : request->config->settings.horizon_s;
    bool learned = !field || planner_model_applies(field, request->model);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(plan_t) plan = NULL;
    if (!field) {
        plan = plan_over_model(request, (struct plan_request){.lanes = lanes, .limit_s = limit_s},
                               names);
    } else if (survey->refusal) {
        return error_set(error, -EINVAL, "%s", survey->refusal);
    } else if (!field->candidates->len) {
        return error_set(error, -EINVAL, "no solver can take this script%s", field->obstacles);
    } else {
        for (size_t i = 0; i < field->candidates->len; i++)
            g_ptr_array_add(names, (char *)smt_field_candidate(field, i)->solver->name);
        plan =
            planner_plan(field, survey->features, learned ? request->model : NULL, lanes, limit_s);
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

const struct handler select_handler = {true, sizeof(struct smt_survey), start_select,
                                       .release = release};
