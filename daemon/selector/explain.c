#include "selector/explain.h"

#include "selector/encoding.h"
#include "selector/forest.h"
#include "selector/novelty.h"
#include "selector/ranking.h"
#include "selector/similar.h"

#include <math.h>

enum { FEATURES_SHOWN = 3, SOLVERS_SHOWN = 4 };

#define NOTABLE_SHARE 0.6 /* of the rows, that a value must lie beyond to stand out */

struct explaining {
    const struct selector *selector;
    const struct plan_request *request;
    const char *const *names;
    GPtrArray *lines;
    const float *features, *logs; /* in the selector's order */
};

/* How much each feature decides where the query falls: tests near a root count most. */
static void weigh_tests(const Stored__Part *part, const float *logs, double *uses)
{
    for (size_t tree = 0; tree < part->n_roots; tree++) {
        const uint32_t *node = part->nodes + (size_t)part->roots[tree] * NODE_WIDTH;
        for (size_t depth = 1; node[NODE_FEATURE] != NODE_LEAF; depth++) {
            uses[node[NODE_FEATURE]] += 1 / (double)depth;
            node = nodes_step(part->nodes, node, logs);
        }
    }
}

/* For each feature, the share of the rows that lie below the query's value, or if more lie above,
 * minus that share. */
static void compare_with_rows(const Stored__Part *part, const float *logs, double *shares)
{
    size_t width = novelty_width(part), rows = part_rows(part);
    g_autofree uint8_t *place = g_new0(uint8_t, width + 1);
    novelty_place(part, logs, place);
    for (size_t f = 0, at = 0; f < part->n_lows; f++) {
        size_t below = 0, above = 0;
        for (size_t row = 0; part->highs[f] > part->lows[f] && row < rows; row++) {
            below += part->places.data[row * width + at] < place[at];
            above += part->places.data[row * width + at] > place[at];
        }
        at += part->highs[f] > part->lows[f];
        below = logs[f] > part->highs[f] ? rows : below;
        above = logs[f] < part->lows[f] ? rows : above;
        shares[f] = (below >= above ? (double)below : -(double)above) / (double)rows;
    }
}

static void say_what_stands_out(const struct explaining *e)
{
    size_t count = e->selector->stored->n_features;
    g_autofree double *costs = g_new0(double, count);
    g_autofree double *shares = g_new0(double, count);
    g_autofree size_t *order = g_new(size_t, count);
    weigh_tests(e->request->part, e->logs, costs);
    compare_with_rows(e->request->part, e->logs, shares);
    for (size_t f = 0; f < count; f++)
        costs[f] =
            e->selector->sources[f] < 0 ? 0 : (costs[f] + 0.1) * (NOTABLE_SHARE - fabs(shares[f]));
    costs_order(costs, count, order);

    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, FEATURES_SHOWN) && costs[order[i]] < 0; i++) {
        size_t f = order[i];
        g_string_append_printf(line, "%s%s = %.4g (%s than in %.0f%%%s)",
                               i ? ", " : "Stands out: ", e->selector->stored->features[f],
                               e->features[f], shares[f] > 0 ? "higher" : "lower",
                               floor(100 * fabs(shares[f])), i ? "" : " of the training inputs");
    }
    g_string_append(line, line->len ? "." : "Nothing sets it apart from the training inputs.");
    g_ptr_array_add(e->lines, g_string_free(line, FALSE));
}

/* The costs are minus the weight that each solver solves. */
static void count_solvers(const struct explaining *e, const float *weights, double *costs,
                          double *typical_s)
{
    const Stored__Part *part = e->request->part;
    for (size_t s = 0; s < e->request->solvers; s++) {
        int column = e->request->columns[s];
        double solved = 0, logs = 0;
        for (size_t row = 0, rows = part_rows(part); column >= 0 && row < rows; row++) {
            float time_s = part->times_s[row * part->n_solvers + (size_t)column];
            if (time_s >= 0 && isfinite(time_s)) {
                solved += weights[row];
                logs += weights[row] * log(fmax(time_s, 1e-3));
            }
        }
        typical_s[s] = solved > 0 ? exp(logs / solved) : 0;
        costs[s] = column < 0 ? INFINITY : 1e-3 * log1p(typical_s[s]) - solved;
    }
}

static void say_how_solvers_did(const struct explaining *e, const float *weights, const char *where)
{
    size_t count = e->request->solvers;
    g_autofree double *costs = g_new0(double, count);
    g_autofree double *typical_s = g_new0(double, count);
    g_autofree size_t *order = g_new(size_t, count);
    count_solvers(e, weights, costs, typical_s);
    costs_order(costs, count, order);

    GString *line = g_string_new(where);
    for (size_t i = 0; i < MIN(count, SOLVERS_SHOWN) && isfinite(costs[order[i]]); i++) {
        size_t s = order[i];
        g_string_append_printf(line, "%s %s solved %.0f%%", i ? ";" : ":", e->names[s],
                               100 * fabs(1e-3 * log1p(typical_s[s]) - costs[s]));
        if (typical_s[s] > 0 && !e->request->part->untimed)
            g_string_append_printf(line, ", typically in %.*f s", typical_s[s] < 10 ? 2 : 0,
                                   typical_s[s]);
    }
    g_ptr_array_add(e->lines, g_string_free(g_string_append_c(line, '.'), FALSE));
}

static void say_ranking(const struct explaining *e, const float *weights)
{
    const Stored__Selector *stored = e->selector->stored;
    const struct plan_request *request = e->request;
    g_autofree size_t *order = g_new(size_t, request->part->n_solvers);
    struct ranking ranking;
    ranking_make(stored, request->part, (struct evidence){e->features, weights, request->view},
                 &ranking);
    costs_order(ranking.costs, request->part->n_solvers, order);

    GString *line = g_string_new(stored->method);
    if (*ranking_evaluate(stored, request->part)->tuned)
        g_string_append_printf(line, " (%s)", ranking_evaluate(stored, request->part)->tuned);
    for (size_t i = 0, shown = 0; i < request->part->n_solvers && shown < SOLVERS_SHOWN; i++) {
        for (size_t s = 0; s < request->solvers; s++) {
            if (request->columns[s] != (int)order[i])
                continue;
            int class = ranking.classes[order[i]];
            g_string_append_printf(line, "%s %s", shown++ ? ", then" : " ranks first", e->names[s]);
            if (class >= 0)
                g_string_append_printf(
                    line, " (expecting: %s)",
                    class_name(stored->rule, (uint32_t) class, request->part->untimed));
        }
    }
    g_ptr_array_add(e->lines, g_string_free(g_string_append_c(line, '.'), FALSE));
    ranking_done(&ranking);
}

void explain_plan(const struct selector *selector, const struct plan_request *request,
                  const char *const *names, GPtrArray *lines)
{
    const Stored__Part *part = request->part;
    Stored__Rule rule = selector_rule(selector, request);
    g_autofree float *features = selector_features(selector, request->features);
    g_autofree float *logs = selector_log_features(selector, request);
    g_autofree float *weights = g_new(float, part_rows(part));
    struct explaining e = {selector, request, names, lines, features, logs};
    if (!*part->logic)
        g_ptr_array_add(lines,
                        g_strdup("The selector has seen no input of this logic or property."));
    if (rule_reads_graphs(selector->stored->rule) && !request->view)
        g_ptr_array_add(
            lines,
            g_strdup(part->gnn
                         ? "Its graph is past the cap, so the default method plans."
                         : "There is no network for this logic, so the default method plans."));
    float novelty = similar_weigh(part, logs, weights);
    if (logs && part->n_roots) {
        g_autofree float *similar = g_new0(float, part_rows(part));
        forest_weigh(part, logs, similar);
        say_what_stands_out(&e);
        say_how_solvers_did(&e, similar, "On similar inputs");
    }
    if (rule == STORED__RULE__EVEN || novelty > 0.5F) {
        g_autofree char *where = g_strdup_printf(
            "%s all %u training inputs",
            rule == STORED__RULE__EVEN ? "This selector has one plan for every input, made from"
            : logs && part->n_roots    ? "But it is unlike any that the selector knows. On"
                                       : "On",
            part->instances);
        similar_weigh(part, NULL, weights);
        say_how_solvers_did(&e, weights, where);
    }
    if (rule != STORED__RULE__SIMILAR && rule != STORED__RULE__EVEN)
        say_ranking(&e, weights);
}
