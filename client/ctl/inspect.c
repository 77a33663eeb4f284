/* The commands select and features, which look at inputs without running a solver. */
#include "client/ctl/batch.h"
#include "client/ctl/commands.h"
#include "client/ctl/graph_print.h"
#include "client/ctl/print.h"

static Vsel__Request *ask_same(struct batch *batch, size_t index)
{
    (void)index;
    return batch->data;
}

static json_t *json_of_plan(const char *path, const Vsel__Plan *plan)
{
    json_t *lanes = json_array();
    for (size_t i = 0; i < plan->n_slices; i++) {
        const Vsel__Slice *slice = plan->slices[i];
        if (i == 0 || slice->lane != plan->slices[i - 1]->lane)
            json_array_append_new(lanes, json_array());
        json_array_append_new(
            json_array_get(lanes, json_array_size(lanes) - 1),
            json_pack("{sosf}", "solver", json_of_text(slice->solver), "limit_s", slice->limit_s));
    }
    json_t *lines = plan->n_explanation ? json_array() : NULL;
    for (size_t i = 0; i < plan->n_explanation; i++)
        json_array_append_new(lines, json_of_text(plan->explanation[i]));
    return json_pack("{sososssssfso*}", "file", json_of_text(path), "plan", lanes, "logic",
                     plan->logic, "model", plan->model, "overhead_s", plan->overhead_s,
                     "explanation", lines);
}

/* Lists the slices of each core. A line is broken only between slices. */
static void describe_lanes(const Vsel__Plan *plan, GString *out)
{
    size_t line_start = out->len;
    for (size_t i = 0; i < plan->n_slices; i++) {
        const Vsel__Slice *slice = plan->slices[i];
        bool first = i == 0 || slice->lane != plan->slices[i - 1]->lane;
        bool last = i + 1 == plan->n_slices || slice->lane != plan->slices[i + 1]->lane;
        g_autofree char *text =
            g_strdup_printf(" %s %.*f s%s", slice->solver, slice->limit_s < 10 ? 2 : 0,
                            slice->limit_s, last ? "\n" : ",");
        if (first) {
            line_start = out->len;
            g_string_append_printf(out, "  core %u:", slice->lane + 1);
        } else if (out->len - line_start + strlen(text) > PRINT_WIDTH) {
            line_start = out->len + 1;
            g_string_append(out, "\n         ");
        }
        g_string_append(out, text);
    }
}

static void show_plan(struct batch *batch, const char *path, const Vsel__Reply *reply, GString *out)
{
    if (reply->body_case != VSEL__REPLY__BODY_PLAN)
        return;
    const Vsel__Plan *plan = reply->plan;
    if (batch->cli->json) {
        print_json(out, json_of_plan(path, plan));
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s: %s, planned by %s%s\n", path, plan->logic,
                    *plan->model    ? "the selector "
                    : plan->shipped ? "the selector that comes with vsel"
                                    : "the built-in schedule",
                    plan->model);
    describe_lanes(plan, text);
    for (size_t i = 0; i < plan->n_explanation; i++)
        print_wrapped(text, 2, 4, plan->explanation[i]);
    print_plain(out, text->str, text->len);
}

void command_select(struct cli *cli)
{
    Vsel__Select select = VSEL__SELECT__INIT;
    select.model = cli->options.select.selector;
    select.explain = cli->options.select.explain;
    select.cores = (uint32_t)cli->options.run.cores;
    select.timeout_s = cli->options.run.timeout_s;
    g_autoptr(GPtrArray) paths = paths_of_inputs(cli);
    batch_run(&(struct batch){cli, paths, "planning", FRAME_REQUEST(SELECT, select, &select),
                              ask_same, .show = show_plan});
}

static json_t *json_of_features(const char *path, const Vsel__Features *features)
{
    json_t *values = json_object();
    for (size_t i = 0; i < MIN(features->n_names, features->n_values); i++) {
        double value = features->values[i];
        bool whole = value < 1e15 && value == (double)(json_int_t)value;
        json_object_set_new_nocheck(values, features->names[i],
                                    whole ? json_integer((json_int_t)value) : json_real(value));
    }
    return json_pack("{sossso}", "file", json_of_text(path), "logic", features->logic, "features",
                     values);
}

static void show_features(struct batch *batch, const char *path, const Vsel__Reply *reply,
                          GString *out)
{
    if (reply->body_case != VSEL__REPLY__BODY_FEATURES)
        return;
    const Vsel__Features *features = reply->features;
    if (batch->cli->json) {
        print_json(out, json_of_features(path, features));
        return;
    }
    print_plain(out, path, strlen(path));
    g_string_append_printf(out, ": %s\n", features->logic);
    for (size_t i = 0; i < MIN(features->n_names, features->n_values); i++)
        if (features->values[i] != 0)
            g_string_append_printf(out, "  %-26s %.7g\n", features->names[i], features->values[i]);
}

static void show_graph(struct batch *batch, const char *path, const Vsel__Reply *reply,
                       GString *out)
{
    if (reply->body_case == VSEL__REPLY__BODY_GRAPH && batch->cli->json)
        graph_print_json(out, path, reply->graph);
    else if (reply->body_case == VSEL__REPLY__BODY_GRAPH)
        graph_print_dot(out, path, reply->graph);
}

void command_features(struct cli *cli)
{
    Vsel__Empty empty = VSEL__EMPTY__INIT;
    bool graph = cli->options.features.graph;
    g_autoptr(GPtrArray) paths = paths_of_inputs(cli);
    batch_run(&(struct batch){cli, paths, "reading",
                              graph ? FRAME_REQUEST(GRAPH, graph, &empty)
                                    : FRAME_REQUEST(FEATURES, features, &empty),
                              ask_same, .show = graph ? show_graph : show_features});
}
