#include "solve/planner.h"

#include "base/property.h"
#include "base/text.h"
#include "smt/graph/builder.h"
#include "solve/kinds.h"
#include "solve/portfolio.h"

/* Every back end first compiles and instruments the program, and most proofs then take little more.
 * Short turns would have all of them repeat that work. */
#define CONTRACT_TURN_S 2.0

struct planning {
    uv_work_t work; /* first, so that it leads back here */
    struct planning_order order;
    void (*done)(void *owner, GPtrArray *by_width, bool by_selector); /* NULL once abandoned */
    void *owner;
    GPtrArray *by_width;
    bool by_selector;
};

struct selector_input planner_input(const struct eligible_set *eligible, const float *features)
{
    size_t count = eligible->candidates->len;
    size_t feature_count = g_strv_length((char **)kind_feature_names(eligible->kind));
    struct selector_input input = {
        g_intern_string(eligible->logic),
        g_new(struct selector_candidate, count),
        count,
        .features = g_memdup2(features, feature_count * sizeof *features),
        .shipped = portfolio_shipped_selector(eligible->config, eligible->kind),
        .least_turn_s =
            g_str_equal(eligible->logic, property_name(PROPERTY_CONTRACTS)) ? CONTRACT_TURN_S : 0};
    for (size_t i = 0; i < count; i++) {
        const struct candidate *candidate = eligible_set_at(eligible, i);
        const struct configuration *configuration = candidate->configuration;
        input.entries[i] = (struct selector_candidate){
            {configuration->name, configuration->solver->version, configuration->all_flags},
            configuration_share(configuration, eligible->logic),
            candidate->futile};
    }
    return input;
}

void planner_input_done(struct selector_input *input)
{
    g_free(input->entries);
    g_free((float *)input->features);
}

bool planner_wants_graph(const struct selector *selector, const struct selector_input *input)
{
    const Stored__Part *part = selector ? selector_part(selector, input->logic) : NULL;
    return part && part->gnn && policy_applies(selector, input);
}

GPtrArray *planner_cleared(const struct eligible_set *eligible, const struct selector *selector)
{
    const Stored__Part *part = selector ? selector_part(selector, eligible->logic) : NULL;
    if (!part || !part->n_unsound)
        return NULL;
    struct selector_input input = planner_input(eligible, NULL);
    GPtrArray *cleared = g_ptr_array_new();
    for (size_t i = 0; i < input.count; i++)
        if (!selector_distrusts(selector, part, input.entries[i].id))
            g_ptr_array_add(cleared, (void *)eligible_set_at(eligible, i)->configuration);
    planner_input_done(&input);
    return cleared;
}

static void plan_on_worker(uv_work_t *work)
{
    struct planning *planning = (struct planning *)work;
    struct planning_order *order = &planning->order;
    planning->by_selector = policy_applies(order->selector, &order->input);
    g_autoptr(graph_t) graph = graph_build(order->graph_source);
    order->input.graph = graph;

    g_autoptr(GRand) random = order->explores ? g_rand_new_with_seed(g_random_int()) : NULL;
    struct exploration exploration =
        random ? exploration_draw(order->input.count, random) : (struct exploration){0};
    size_t lanes = MIN(order->most_lanes, order->input.count);
    planning->by_width = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free);
    for (size_t width = order->least_lanes; width < 2 * lanes; width *= 2) {
        struct plan *plan =
            policy_plan(order->selector, &order->input, MIN(width, lanes), order->horizon_s);
        plan_explore(plan, exploration, order->horizon_s);
        g_ptr_array_add(planning->by_width, plan);
    }
}

static void on_planned(uv_work_t *work, int status)
{
    (void)status;
    g_autofree struct planning *planning = (struct planning *)work;
    if (planning->done)
        planning->done(planning->owner, planning->by_width, planning->by_selector);
    else
        g_ptr_array_unref(planning->by_width);
    planner_input_done(&planning->order.input);
    g_clear_pointer(&planning->order.selector, selector_unref);
    text_free(planning->order.graph_source);
}

struct planning *planning_start(struct workers *workers, struct user_usage *usage,
                                struct planning_order order,
                                void (*done)(void *owner, GPtrArray *by_width, bool by_selector),
                                void *owner)
{
    struct planning *planning = g_new(struct planning, 1);
    *planning = (struct planning){.order = order, done, owner};
    if (order.selector)
        selector_ref(order.selector);
    workers_queue(workers, usage, &planning->work, plan_on_worker, on_planned);
    return planning;
}

void planning_abandon(struct planning *planning)
{
    planning->done = NULL;
}
