/* features and select: what vsel sees in an input, and what it would run. */
#include "base/clock.h"
#include "selector/encoding.h"
#include "selector/explain.h"
#include "server/handlers/handlers.h"
#include "server/handlers/task.h"
#include "server/input.h"
#include "server/wire.h"
#include "solve/kinds.h"
#include "solve/planner.h"
#include "solve/smt_analysis.h"

/* A script, or one goal of a C task. */
struct goal_view {
    const char *logic;
    const float *features; /* NULL if they could not be taken */
    double features_s;
    const struct eligible_set *eligible;
    double limit_s;            /* its own, or 0 */
    const struct graph *graph; /* or NULL */
};

static int analyse_script(struct request *request, unsigned extra, struct goal_view *view,
                          struct error *error)
{
    struct smt_analysis *analysis = request->state;
    int r = smt_analysis(g_steal_pointer(&request->script), request->config, &request->portfolio,
                         extra, analysis, error);
    *view = (struct goal_view){
        analysis->logic,      analysis->features,
        analysis->features_s, analysis->eligibility ? &analysis->eligibility->eligible : NULL,
        analysis->limit_s,    analysis->graph};
    return r;
}

static struct goal_view view_of(const struct request *request, size_t index)
{
    const struct c_task *task = request->task;
    const struct eligible_set *eligible =
        &g_array_index(request->eligible, struct eligible_set, index);
    return (struct goal_view){eligible->logic, task->unread ? NULL : task->goals[index].features,
                              task->features_s, .eligible = eligible};
}

static void release(struct request *request)
{
    smt_analysis_done(request->state);
}

static int reply_features(struct request *request, struct error *error)
{
    struct goal_view view;
    if (request->task && request->task->unread)
        return error_set(error, -EINVAL, "no features: %s", request->task->unread);
    if (request->task)
        view = view_of(request, 0);
    else if (analyse_script(request, 0, &view, error) < 0)
        return -EINVAL;
    Vsel__Features features = VSEL__FEATURES__INIT;
    features.logic = (char *)view.logic;
    features.names = (char **)kind_feature_names(request->kind);
    features.n_names = features.n_values = g_strv_length(features.names);
    features.values = (float *)view.features;
    features.features_s = view.features_s;
    request_reply(request, FRAME_REPLY(FEATURES, features, &features));
    return 0;
}

static void take_features(struct request *request)
{
    request_work(request, reply_features, request_succeed);
}

static void start_features(struct request *request)
{
    if (request->kind == KIND_C)
        task_prepare(request, 0, take_features);
    else
        take_features(request);
}

const struct handler features_handler = {true, sizeof(struct smt_analysis), start_features,
                                         .release = release};

static int reply_graph(struct request *request, struct error *error)
{
    struct goal_view view;
    if (request->kind != KIND_SMT)
        return error_set(error, -EINVAL, "only an SMT script has a graph");
    if (analyse_script(request, SMT_ANALYSIS_GRAPH, &view, error) < 0)
        return -EINVAL;
    if (!view.graph)
        return error_set(error, -EINVAL,
                         "no graph: a term is malformed, or it is past the limits of %d nodes, %d "
                         "links, %d MiB of text and the work of expanding definitions",
                         GRAPH_MAX_NODES, GRAPH_MAX_LINKS, GRAPH_MAX_TEXT_BYTES >> 20);
    Vsel__Graph graph = VSEL__GRAPH__INIT;
    graph.names = (char **)graph_token_names();
    graph.n_names = TOKEN_COUNT;
    graph.tokens = (ProtobufCBinaryData){view.graph->nodes, view.graph->tokens};
    graph.degrees = view.graph->degrees;
    graph.n_degrees = view.graph->nodes;
    graph.links = view.graph->links;
    graph.n_links = view.graph->link_count;
    request_reply(request, FRAME_REPLY(GRAPH, graph, &graph));
    return 0;
}

static void start_graph(struct request *request)
{
    request_work(request, reply_graph, request_succeed);
}

const struct handler graph_handler = {true, sizeof(struct smt_analysis), start_graph,
                                      .release = release};

static void explain_fixed_schedule(const struct request *request, const struct goal_view *view,
                                   GPtrArray *lines)
{
    g_ptr_array_add(
        lines, g_strdup_printf("This is the built-in schedule for %s, since %s.", view->logic,
                               !view->features ? "no features could be taken"
                               : !request->selector
                                   ? "no selector is in use; `vselctl train` makes one"
                                   : "the selector has seen too few of these inputs or solvers"));
}

static void explain_rules(const struct eligible_set *eligible, GPtrArray *lines)
{
    for (size_t i = 0; i < eligible->candidates->len; i++) {
        const struct candidate *candidate = eligible_set_at(eligible, i);
        for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            if (candidate->distrust[verdict] &&
                candidate->configuration == &candidate->configuration->solver->base)
                g_ptr_array_add(lines, g_strdup_printf("%s is not trusted for %s here: %s.",
                                                       candidate->configuration->name,
                                                       verdict_name(verdict),
                                                       candidate->distrust[verdict]));
    }
    if (*eligible->lacking)
        g_ptr_array_add(lines, g_strdup_printf("Left out:%s.", eligible->lacking + 1));
}

static void reply_slices(struct request *request, const struct plan *plan, const GPtrArray *names,
                         Vsel__Plan message)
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
    message.n_slices = plan->slices->len;
    message.slices = list;
    request_reply(request, FRAME_REPLY(PLAN, plan, &message));
}

/* With --model, the plan is over that selector's own solvers, installed or not. */
static struct selector_input input_of_named(const struct selector *selector,
                                            const struct goal_view *view)
{
    const Stored__Part *part = selector_part(selector, view->logic);
    part = part ? part : selector_part(selector, "");
    struct selector_input input = {view->logic, g_new0(struct selector_candidate, part->n_solvers),
                                   .count = part->n_solvers};
    for (size_t c = 0; c < part->n_solvers; c++)
        input.entries[c].id.name = selector->names[part->solvers[c]];
    return input;
}

/* Adds the explanation to `lines`, unless that is NULL. */
static struct plan *plan_by_selector(const struct request *request, const struct selector *selector,
                                     const struct goal_view *view, struct selector_input input,
                                     const GPtrArray *names, size_t lanes, double limit_s,
                                     GPtrArray *lines)
{
    bool named = *request->message->select->model;
    g_autofree int *columns = named ? g_new(int, input.count) : policy_columns(selector, &input);
    for (size_t c = 0; named && c < input.count; c++)
        columns[c] = (int)c;
    input.features = view->features;
    struct plan_request wanted = policy_request(selector, &input, columns, lanes, limit_s);
    g_autofree float *graph_view = named || lines ? selector_view(wanted.part, view->graph) : NULL;
    wanted.view = graph_view;
    input.graph = view->graph;
    if (lines && selector != request->selector)
        g_ptr_array_add(lines, g_strdup("This plan is from the selector that comes with vsel."));
    if (lines)
        explain_plan(selector, &wanted, (const char *const *)names->pdata, lines);
    return named ? selector_plan(selector, &wanted) : policy_plan(selector, &input, lanes, limit_s);
}

static int reply_plan(struct request *request, const struct goal_view *view, double started_s,
                      struct error *error)
{
    const Vsel__Select *asked = request->message->select;
    bool named = *asked->model;
    g_assert(named || view->eligible);
    if (!named && !view->eligible->candidates->len)
        return error_set(error, -EINVAL, "no %s%s",
                         request->task ? "verifier can take this task"
                                       : "solver can take this script",
                         view->eligible->obstacles);
    size_t lanes = asked->cores ? asked->cores : request->config->settings.cores;
    double limit_s = limit_least(input_limit_s(request, asked->timeout_s), view->limit_s);
    limit_s = limit_s > 0 ? limit_s : request->config->settings.horizon_s;
    struct selector_input input =
        named ? input_of_named(request->selector, view) : planner_input(view->eligible, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < input.count; i++)
        g_ptr_array_add(names, (char *)input.entries[i].id.name);

    bool learned = named || (view->features && policy_applies(request->selector, &input));
    const struct selector *planner = learned ? request->selector
                                     : view->features && policy_applies(input.shipped, &input)
                                         ? input.shipped
                                         : NULL;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(plan_t) plan = planner ? plan_by_selector(request, planner, view, input, names, lanes,
                                                        limit_s, asked->explain ? lines : NULL)
                                     : policy_plan(NULL, &input, lanes, limit_s);
    planner_input_done(&input);
    if (asked->explain && !planner)
        explain_fixed_schedule(request, view, lines);
    if (asked->explain && !named)
        explain_rules(view->eligible, lines);

    g_autofree char *selector = wire_selector_id(learned ? request->selector_id : 0);
    Vsel__Plan message = VSEL__PLAN__INIT;
    message.logic = (char *)view->logic;
    message.model = selector;
    message.shipped = planner && !learned;
    message.n_explanation = lines->len;
    message.explanation = (char **)lines->pdata;
    message.overhead_s = clock_now_s() - started_s;
    reply_slices(request, plan, names, message);
    return 0;
}

static int plan_script(struct request *request, struct error *error)
{
    double started_s = clock_now_s();
    const struct smt_analysis *analysis = request->state;
    bool named = *request->message->select->model;
    unsigned extra = named ? 0 : SMT_ANALYSIS_ELIGIBILITY;
    extra |= request->selector && rule_reads_graphs(request->selector->stored->rule)
                 ? SMT_ANALYSIS_GRAPH
                 : 0;
    struct goal_view view;
    int r = analyse_script(request, extra, &view, error);
    if (r == 0 && !named && analysis->refusal)
        return error_set(error, -EINVAL, "%s", analysis->refusal);
    return r < 0 ? r : reply_plan(request, &view, started_s, error);
}

static int plan_goals(struct request *request, struct error *error)
{
    int r = 0;
    for (size_t i = 0; r == 0 && i < request->task->goal_count; i++) {
        struct goal_view view = view_of(request, i);
        r = reply_plan(request, &view, clock_now_s() - view.features_s, error);
    }
    return r;
}

static void select_for_task(struct request *request)
{
    request_work(request, plan_goals, request_succeed);
}

static void select_with_selector(struct request *request)
{
    if (!request->connection)
        return;
    if (request->selector && request->selector->kind != request->kind)
        request_refuse(request, "that selector is for %s inputs", request->selector->stored->kind);
    else if (!input_choose_portfolio(request, (struct portfolio_wish){.pattern = ""}))
        return;
    else if (request->kind == KIND_C)
        task_prepare(request, 0, select_for_task);
    else
        request_work(request, plan_script, request_succeed);
}

static void start_select(struct request *request)
{
    const Vsel__Select *asked = request->message->select;
    if (!input_check_timeout(request, asked->timeout_s))
        return;
    if (*asked->model)
        request_fetch_selector(request, asked->model, select_with_selector);
    else
        select_with_selector(request);
}

const struct handler select_handler = {true, sizeof(struct smt_analysis), start_select,
                                       .release = release};
