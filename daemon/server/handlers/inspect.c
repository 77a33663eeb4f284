/* features and select: what vsel sees in an input, and what it would run. */
#include "base/clock.h"
#include "online/active_selectors.h"
#include "selector/encoding.h"
#include "selector/explain.h"
#include "server/handlers/handlers.h"
#include "server/handlers/task.h"
#include "server/input.h"
#include "server/portfolio.h"
#include "server/wire.h"
#include "solve/kinds.h"
#include "solve/planner.h"
#include "solve/smt_analysis.h"

/* A script, or one part of a task. */
struct sight {
    const char *logic;
    const float *features; /* NULL if they could not be taken */
    double features_s;
    const struct eligible_set *eligible;
    double limit_s;            /* its own, or 0 */
    const struct graph *graph; /* or NULL */
};

static int analyse_script(struct request *request, unsigned extra, struct sight *sight,
                          struct error *error)
{
    struct smt_analysis *analysis = request->state;
    int r = smt_analysis(g_steal_pointer(&request->script), request->config, &request->portfolio,
                         extra, analysis, error);
    *sight = (struct sight){
        analysis->logic,      analysis->features,
        analysis->features_s, analysis->eligibility ? &analysis->eligibility->eligible : NULL,
        analysis->limit_s,    analysis->graph};
    return r;
}

static struct sight sight_of(const struct c_goal *goal)
{
    return (struct sight){goal->eligible.logic, goal->task->unread ? NULL : goal->features,
                          goal->task->features_s, .eligible = &goal->eligible};
}

static void release(struct request *request)
{
    smt_analysis_done(request->state);
}

static int reply_features(struct request *request, struct error *error)
{
    struct sight sight;
    if (request->task && request->task->unread)
        return error_set(error, -EINVAL, "no features: %s", request->task->unread);
    if (request->task)
        sight = sight_of(request->task->goals);
    else if (analyse_script(request, 0, &sight, error) < 0)
        return -EINVAL;
    Vsel__Features features = VSEL__FEATURES__INIT;
    features.logic = (char *)sight.logic;
    features.names = (char **)kind_feature_names(request->kind);
    features.n_names = features.n_values = g_strv_length(features.names);
    features.values = (float *)sight.features;
    features.features_s = sight.features_s;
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
    struct sight sight;
    if (request->kind != KIND_SMT)
        return error_set(error, -EINVAL, "only an SMT script has a graph");
    if (analyse_script(request, SMT_ANALYSIS_GRAPH, &sight, error) < 0)
        return -EINVAL;
    if (!sight.graph)
        return error_set(error, -EINVAL,
                         "no graph: a term is malformed, or it is past the limits of %d nodes, %d "
                         "links, %d MiB of text and the work of expanding definitions",
                         GRAPH_MAX_NODES, GRAPH_MAX_LINKS, GRAPH_MAX_TEXT_BYTES >> 20);
    Vsel__Graph graph = VSEL__GRAPH__INIT;
    graph.names = (char **)graph_token_names();
    graph.n_names = TOKEN_COUNT;
    graph.tokens = (ProtobufCBinaryData){sight.graph->nodes, sight.graph->tokens};
    graph.degrees = sight.graph->degrees;
    graph.n_degrees = sight.graph->nodes;
    graph.links = sight.graph->links;
    graph.n_links = sight.graph->link_count;
    request_reply(request, FRAME_REPLY(GRAPH, graph, &graph));
    return 0;
}

static void start_graph(struct request *request)
{
    request_work(request, reply_graph, request_succeed);
}

const struct handler graph_handler = {true, sizeof(struct smt_analysis), start_graph,
                                      .release = release};

/* Over the model's own solvers, installed or not. Adds their names to `names`. */
static int *own_columns(const struct selector *selector, const Stored__Part *part, GPtrArray *names)
{
    int *columns = g_new(int, part->n_solvers);
    for (size_t c = 0; c < part->n_solvers; c++) {
        columns[c] = (int)c;
        g_ptr_array_add(names, selector->stored->solvers[part->solvers[c]]->name);
    }
    return columns;
}

static void explain_fixed_schedule(const struct request *request, const struct sight *sight,
                                   GPtrArray *lines)
{
    g_ptr_array_add(lines, g_strdup_printf("The profiles' shares of time for %s decide, since %s.",
                                           sight->logic,
                                           !sight->features ? "no features could be taken"
                                           : !request->selector
                                               ? "no model serves; `vselctl train` makes one"
                                               : "the model knows too few such inputs or solvers"));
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

static int reply_plan(struct request *request, const struct sight *sight, double started_s,
                      struct error *error)
{
    const Vsel__Select *asked = request->message->select;
    const struct eligible_set *eligible = sight->eligible;
    size_t lanes = asked->cores ? asked->cores : request->config->settings.cores;
    double limit_s = limit_least(input_limit_s(request, asked->timeout_s), sight->limit_s);
    limit_s = limit_s > 0 ? limit_s : request->config->settings.horizon_s;
    bool learned =
        *asked->model || (sight->features && planner_selector_applies(eligible, request->selector));
    if (!*asked->model && !eligible->candidates->len)
        return error_set(error, -EINVAL, "no %s%s",
                         request->task ? "verifier can take this task"
                                       : "solver can take this script",
                         eligible->obstacles);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; !*asked->model && i < eligible->candidates->len; i++)
        g_ptr_array_add(names, (char *)eligible_set_at(eligible, i)->configuration->name);

    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(plan_t) plan = NULL;
    struct selector_input selector_input =
        *asked->model ? (struct selector_input){0} : planner_selector_input(eligible);
    if (learned) {
        const Stored__Part *part = selector_part(request->selector, sight->logic);
        part = part ? part : selector_part(request->selector, "");
        g_autofree int *columns = *asked->model
                                      ? own_columns(request->selector, part, names)
                                      : policy_columns(request->selector, &selector_input);
        g_autofree float *view = selector_view(part, sight->graph);
        struct plan_request wanted = {part,  sight->features,    columns,     names->len,
                                      lanes, .limit_s = limit_s, .view = view};
        plan = selector_plan(request->selector, &wanted);
        if (asked->explain)
            explain_plan(request->selector, &wanted, (const char *const *)names->pdata, lines);
    } else {
        plan = policy_plan(NULL, &selector_input, lanes, limit_s);
        if (asked->explain)
            explain_fixed_schedule(request, sight, lines);
    }
    g_free(selector_input.entries);
    if (asked->explain && !*asked->model)
        explain_rules(eligible, lines);

    g_autofree char *selector = wire_selector_id(learned ? request->selector_id : 0);
    Vsel__Plan message = VSEL__PLAN__INIT;
    message.logic = (char *)sight->logic;
    message.model = selector;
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
    struct sight sight;
    int r = analyse_script(request, extra, &sight, error);
    if (r == 0 && !named && analysis->refusal)
        return error_set(error, -EINVAL, "%s", analysis->refusal);
    return r < 0 ? r : reply_plan(request, &sight, started_s, error);
}

static int plan_goals(struct request *request, struct error *error)
{
    int r = 0;
    for (size_t i = 0; r == 0 && i < request->task->goal_count; i++) {
        struct sight sight = sight_of(&request->task->goals[i]);
        r = reply_plan(request, &sight, clock_now_s() - sight.features_s, error);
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
        request_refuse(request, "that model is for %s inputs", request->selector->stored->kind);
    else if (!portfolio_make(request, (struct portfolio_wish){.pattern = ""}))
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
        selectors_fetch(request, asked->model, select_with_selector);
    else
        select_with_selector(request);
}

const struct handler select_handler = {true, sizeof(struct smt_analysis), start_select,
                                       .release = release};
