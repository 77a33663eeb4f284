/* The section on the features that matter: by how much their cuts purify a forest that tells the
 * fastest solver, where an input weighs as much as the choice matters for it. */
#include "selector/encoding.h"
#include "selector/ranking.h"
#include "train/learners/trees.h"
#include "train/report/html.h"
#include "train/report/sections.h"

#include <math.h>

enum { SHOWN = 12, MAX_ROWS = 5000, TREES = 50, LEAF = 5 };

/* Gives the fastest solver, and returns how far behind it the others are on average. */
static float stake_of(const struct instance *instance, size_t solvers, uint32_t *best)
{
    double least = INFINITY, sum = 0, count = 0;
    for (uint32_t s = 0; s < solvers; s++) {
        double cost = observation_par2(instance->observations[s], instance->limit_s);
        if (instance->observations[s].state == OBSERVATION_MISSING)
            continue;
        *best = cost < least ? s : *best;
        least = fmin(least, cost);
        sum += cost;
        count++;
    }
    return (float)(sum / count - least);
}

static void add_gains(const struct dataset *dataset, const GPtrArray *instances, uint32_t seed,
                      double *gains)
{
    size_t rows = MIN(instances->len, MAX_ROWS), inputs = dataset->feature_count;
    g_autofree float *values = g_new0(float, rows *inputs);
    g_autofree uint32_t *labels = g_new0(uint32_t, rows);
    g_autofree float *weights = g_new0(float, rows);
    bool matters = false;
    for (size_t row = 0; row < rows; row++) {
        const struct instance *instance = instances->pdata[row * instances->len / rows];
        for (size_t f = 0; f < inputs; f++)
            values[row * inputs + f] = feature_log(instance->features[f]);
        weights[row] = stake_of(instance, dataset->solvers->len, &labels[row]) *
                       (float)instances->len / (float)rows;
        matters |= weights[row] > 0;
    }
    if (!matters)
        return;
    struct training_set training_set = {
        rows, inputs, values, dataset->solvers->len, labels, .weights = weights};
    struct hyperparameters hyperparameters = {{[SETTING_TREES] = TREES, [SETTING_LEAF] = LEAF},
                                              .seed = seed};
    struct ranks ranks;
    ranks_init(&ranks, &training_set);
    stored__trees__free_unpacked(trees_forest(&ranks, &training_set, &hyperparameters, gains),
                                 NULL);
    ranks_done(&ranks);
}

void section_features(const struct showing *showing, uint32_t seed)
{
    size_t count = showing->dataset->feature_count;
    g_autofree double *costs = g_new0(double, count);
    g_autofree size_t *order = g_new0(size_t, count);
    g_autoptr(GPtrArray) logics = instances_by_logic(showing->instances);
    for (size_t l = 0; l < logics->len; l++)
        add_gains(showing->dataset, logics->pdata[l], seed, costs);
    double total = 0;
    for (size_t f = 0; f < count; f++) {
        costs[f] = -costs[f];
        total += costs[f];
    }
    costs_order(costs, count, order);

    html(showing->out, "<h3>Features that matter</h3>");
    if (total >= 0) {
        html(showing->out, "<p>No feature tells which solver is fastest here.</p>");
        return;
    }
    html(showing->out,
         "<p>Each one's part in a forest that tells the fastest solver, where an input "
         "counts by how much the choice matters. Features that go together share it."
         "</p><table class='narrow'><tr><th>Feature</th><td>Part</td><th></th></tr>");
    for (size_t i = 0; i < MIN(count, SHOWN) && costs[order[i]] < 0; i++) {
        html(showing->out, "<tr><th>%s</th><td>%.1f%%</td>",
             showing->dataset->feature_names[order[i]], 100 * costs[order[i]] / total);
        html_bar(showing->out, costs[order[i]] / costs[*order]);
        html(showing->out, "</tr>");
    }
    html(showing->out, "</table>");
}
