#include "selector/selector.h"

#include "base/theory.h"
#include "selector/encoding.h"
#include "selector/forest.h"
#include "selector/gnn.h"
#include "selector/ranking.h"
#include "selector/similar.h"

#include <math.h>

/* In a schedule, beside 1 for all the rows: the weight of the best-ranked solver, and the part of
 * that which each further place keeps. */
#define FIRST_FAVOUR 0.3F
#define FAVOUR_KEPT 0.25F

static const char **list_kept(const Stored__Selector *stored)
{
    g_autofree bool *is_kept = g_new0(bool, stored->n_solvers + 1);
    for (size_t p = 0; p < stored->n_parts; p++)
        for (size_t c = 0; c < stored->parts[p]->n_solvers; c++)
            is_kept[stored->parts[p]->solvers[c]] = true;
    const char **names = g_new0(const char *, stored->n_solvers + 1);
    for (size_t s = 0, count = 0; s < stored->n_solvers; s++)
        if (is_kept[s])
            names[count++] = stored->solvers[s]->name;
    return names;
}

struct selector *selector_new(Stored__Selector *stored, const char *const *names)
{
    struct selector *selector = g_atomic_rc_box_new(struct selector);
    *selector = (struct selector){
        stored, (enum kind)kind_parse(stored->kind),
        features_locate((const char *const *)stored->features, stored->n_features, names),
        g_new(const char *, stored->n_solvers), list_kept(stored)};
    for (size_t s = 0; s < stored->n_solvers; s++)
        selector->names[s] = g_intern_string(stored->solvers[s]->name);
    return selector;
}

struct selector *selector_ref(struct selector *selector)
{
    return g_atomic_rc_box_acquire(selector);
}

static void clear_selector(void *data)
{
    struct selector *selector = data;
    stored__selector__free_unpacked(selector->stored, NULL);
    g_free(selector->sources);
    g_free(selector->names);
    g_free(selector->kept_names);
}

void selector_unref(struct selector *selector)
{
    g_atomic_rc_box_release_full(selector, clear_selector);
}

const Stored__Part *selector_part(const struct selector *selector, const char *logic)
{
    const Stored__Part *pooled = NULL;
    const char *theory = theory_of(logic);
    for (size_t i = 0; i < selector->stored->n_parts; i++) {
        const Stored__Part *part = selector->stored->parts[i];
        if (g_str_equal(part->logic, logic))
            return part;
        pooled = theory && g_str_equal(part->logic, theory) ? part : pooled;
    }
    return pooled;
}

static int find_solver(const struct selector *selector, const uint32_t *solvers, size_t count,
                       struct configuration_id id)
{
    for (size_t i = 0; i < count; i++) {
        const Stored__Solver *solver = selector->stored->solvers[solvers[i]];
        if (selector->names[solvers[i]] == id.name &&
            (g_str_equal(solver->version, id.version) ||
             g_str_equal(solver->version, SELECTOR_ANY_VERSION)) &&
            (!*solver->flags || !id.flags || g_str_equal(solver->flags, id.flags)))
            return (int)i;
    }
    return SELECTOR_UNKNOWN;
}

int selector_column(const struct selector *selector, const Stored__Part *part,
                    struct configuration_id id)
{
    if (find_solver(selector, part->pruned, part->n_pruned, id) >= 0)
        return SELECTOR_PRUNED;
    return find_solver(selector, part->solvers, part->n_solvers, id);
}

bool selector_distrusts(const struct selector *selector, const Stored__Part *part,
                        struct configuration_id id)
{
    id.flags = NULL; /* other flags are no reason to trust it again */
    return find_solver(selector, part->unsound, part->n_unsound, id) >= 0;
}

float *selector_features(const struct selector *selector, const float *features)
{
    float *own = features ? g_new0(float, selector->stored->n_features + 1) : NULL;
    for (size_t f = 0; own && f < selector->stored->n_features; f++)
        own[f] = selector->sources[f] < 0 ? 0 : features[selector->sources[f]];
    return own;
}

float *selector_view(const Stored__Part *part, const struct graph *graph)
{
    return graph && part->gnn && graph->nodes <= part->gnn->most_nodes ? gnn_view(part->gnn, graph)
                                                                       : NULL;
}

float *selector_log_features(const struct selector *selector, const struct plan_request *request)
{
    float *logs = selector_features(selector, request->features);
    size_t count = selector->stored->n_features;
    if (logs && request->view && selector->stored->rule == STORED__RULE__POOLED) {
        size_t pooled = gnn_layout_of(request->part->gnn).pooled;
        memcpy(logs + count - pooled, request->view, pooled * sizeof *logs);
    }
    for (size_t f = 0; logs && f < count; f++)
        logs[f] = feature_log(logs[f]);
    return logs;
}

Stored__Rule selector_rule(const struct selector *selector, const struct plan_request *request)
{
    Stored__Rule rule = selector->stored->rule;
    return rule == STORED__RULE__POOLED || (rule == STORED__RULE__SIBYL && !request->view)
               ? STORED__RULE__SIMILAR
               : rule;
}

Stored__Shape selector_shape(const struct selector *selector, const struct plan_request *request)
{
    if (request->part->untimed)
        return STORED__SHAPE__SELECT;
    return selector->stored->rule == STORED__RULE__SIBYL && !request->view
               ? STORED__SHAPE__SCHEDULE
               : selector->stored->shape;
}

size_t selector_fallback(const struct plan_request *request)
{
    size_t best = 0;
    float most = -1;
    for (size_t s = 0; s < request->solvers; s++) {
        float wins = request->columns[s] < 0 ? -1 : request->part->wins[request->columns[s]];
        best = wins > most ? s : best;
        most = MAX(wins, most);
    }
    return best;
}

/* The request's solvers from best to worst. Those that the part does not rank come last. */
static size_t *order_solvers(const struct selector *selector, const struct plan_request *request,
                             const float *weights)
{
    g_autofree float *features = selector_features(selector, request->features);
    g_autofree double *costs = g_new(double, request->solvers);
    struct ranking ranking;
    ranking_make(selector->stored, request->part,
                 (struct evidence){features, weights, request->view}, &ranking);
    for (size_t s = 0; s < request->solvers; s++) {
        int column = request->columns[s];
        costs[s] = column == SELECTOR_PRUNED ? INFINITY
                   : column < 0              ? G_MAXDOUBLE
                                             : ranking.costs[column];
        if (request->classes)
            request->classes[s] = column < 0 ? -1 : ranking.classes[column];
    }
    ranking_done(&ranking);
    size_t *order = g_new(size_t, request->solvers);
    costs_order(costs, request->solvers, order);
    return order;
}

static struct plan *plan_for_each_its_lane(const size_t *solvers, size_t count, double limit_s)
{
    struct plan *plan = plan_new(count);
    for (size_t lane = 0; lane < count; lane++)
        plan_add(plan, lane, solvers[lane], limit_s);
    return plan;
}

/* MedleySolver's: one after another, and what time is left for the last. */
static struct plan *plan_in_turn(const struct plan_request *request, const size_t *order)
{
    struct plan *plan = plan_new(MIN(request->lanes, request->solvers));
    for (size_t lane = 0; lane < plan->lanes; lane++) {
        double left_s = request->limit_s;
        for (size_t i = lane; left_s > 0; i += plan->lanes) {
            int column = request->columns[order[i]];
            double slice_s =
                arm_slice_s(column < 0 ? NULL : request->part->arms[column], request->limit_s);
            bool last = i + plan->lanes >= request->solvers ||
                        request->columns[order[i + plan->lanes]] == SELECTOR_PRUNED;
            slice_s = last ? left_s : fmin(slice_s, left_s);
            plan_add(plan, lane, order[i], slice_s);
            left_s -= slice_s;
        }
    }
    return plan;
}

bool selector_can_blend(const struct selector *selector, const struct plan_request *request)
{
    Stored__Rule rule = selector_rule(selector, request);
    return selector_shape(selector, request) == STORED__SHAPE__SCHEDULE &&
           (rule == STORED__RULE__SIMILAR || rule == STORED__RULE__EVEN);
}

struct precedents selector_precedents(const struct selector *selector,
                                      const struct plan_request *request)
{
    float *weights = g_new(float, part_rows(request->part));
    g_autofree float *logs = selector_rule(selector, request) == STORED__RULE__SIMILAR
                                 ? selector_log_features(selector, request)
                                 : NULL;
    return (struct precedents){request, weights, similar_weigh(request->part, logs, weights),
                               .share = 1};
}

struct plan *selector_plan(const struct selector *selector, const struct plan_request *request)
{
    const Stored__Part *part = request->part;
    Stored__Shape shape = selector_shape(selector, request);
    struct precedents precedents = selector_precedents(selector, request);
    g_autofree float *weights = precedents.row_weights;
    if (selector_can_blend(selector, request))
        return similar_schedule(&precedents, 1, NULL);

    g_autofree size_t *order = order_solvers(selector, request, weights);
    size_t lanes = MIN(request->lanes, request->solvers);
    if (shape == STORED__SHAPE__TOP)
        return plan_for_each_its_lane(order, lanes, request->limit_s);
    if (shape != STORED__SHAPE__SCHEDULE) {
        size_t both[] = {order[0], selector_fallback(request)};
        bool beside = shape == STORED__SHAPE__BESIDE && lanes > 1 && both[0] != both[1];
        return plan_for_each_its_lane(both, beside ? 2 : 1, request->limit_s);
    }
    if (part->n_arms)
        return plan_in_turn(request, order);
    g_autofree float *favour = g_new(float, request->solvers);
    for (size_t i = 0; i < request->solvers; i++)
        favour[order[i]] = FIRST_FAVOUR * powf(FAVOUR_KEPT, (float)MIN(i, 20));
    return similar_schedule(&precedents, 1, favour);
}
