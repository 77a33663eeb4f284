#include "train/learners/gnn_backward.h"

#include "selector/ranking.h"
#include "selector/vector.h"

#include <math.h>

#define MARGIN 0.1F /* for each place between two solvers */

double gnn_loss(const float *scores, const float *costs, size_t count, double unit,
                float *by_scores)
{
    g_autofree double *keys = g_new0(double, count);
    g_autofree size_t *order = g_new0(size_t, count);
    size_t ran = 0;
    for (size_t s = 0; s < count; s++) {
        keys[s] = isnan(costs[s]) ? INFINITY : costs[s];
        ran += isnan(costs[s]) ? 0 : 1;
        by_scores[s] = 0;
    }
    costs_order(keys, count, order);
    double loss = 0;
    for (size_t r = 0; r < ran; r++) {
        for (size_t q = r + 1; q < ran; q++) {
            size_t better = order[r], worse = order[q];
            float weight = unit > 0 ? (float)((costs[worse] - costs[better]) / unit) : 1;
            float lack = MARGIN * (float)(q - r) - (scores[better] - scores[worse]);
            if (lack <= 0)
                continue;
            loss += weight * lack;
            by_scores[better] -= weight;
            by_scores[worse] += weight;
        }
    }
    return loss;
}

VECTORISED static void add_times(float *restrict sums, const float *restrict values, float factor,
                                 size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += factor * values[i];
}

/* Returns the derivatives by the pooled numbers, to be freed. */
static float *dense_back(const struct gnn_pass *pass, const float *by_scores, float *gradient)
{
    const struct gnn_layout *layout = &pass->layout;
    float *by_outputs = g_memdup2(by_scores, pass->gnn->outputs * sizeof *by_scores);
    for (size_t l = GNN_DENSE_LAYERS; l-- > 0;) {
        size_t inputs = layout->widths[l], outputs = layout->widths[l + 1];
        float *by_inputs = g_new0(float, inputs), *by_weights = gradient + layout->dense[l];
        for (size_t k = 0; k < outputs; k++) {
            float slope = l + 1 < GNN_DENSE_LAYERS ? gnn_leak(by_outputs[k], pass->values[l + 1][k])
                                                   : by_outputs[k];
            add_times(by_weights + k * inputs, pass->values[l], slope, inputs);
            add_times(by_inputs, pass->gnn->parameters + layout->dense[l] + k * inputs, slope,
                      inputs);
            by_weights[outputs * inputs + k] += slope;
        }
        g_free(by_outputs);
        by_outputs = by_inputs;
    }
    return by_outputs;
}

/* The derivatives by the top classes' gates, to be freed. */
static float *gates_back(const struct gnn_pass *pass, const float *by_pooled)
{
    float mean = vector_dot(by_pooled, pass->values[0], pass->layout.pooled), *worths = NULL;
    for (size_t index = pass->layout.first_pooled; index <= pass->gnn->layers; index++) {
        const struct level *level = &pass->wl_partition->levels[index];
        g_autofree float *below = worths;
        worths = g_new0(float, level->classes);
        for (size_t c = 0; c < level->classes; c++) {
            worths[c] =
                (below ? below[level->below[c]] : -mean) +
                vector_dot(by_pooled, pass->layers[index].outputs + c * GNN_WIDTH, GNN_WIDTH);
            if (index == pass->gnn->layers)
                worths[c] = gnn_leak(pass->shares[c] * worths[c], pass->gates[c]);
        }
        by_pooled += GNN_WIDTH;
    }
    return worths;
}

/* Returns the derivatives by the outputs of the level below, to be freed. */
static float *layer_back(const struct gnn_pass *pass, size_t index, const float *by_outputs,
                         struct gat *by_gat)
{
    const struct attending *layer = &pass->layers[index];
    const struct level *below = layer->level - 1;
    size_t rows = below->classes;
    g_autofree float *by_projections = g_new0(float, rows *GNN_PROJECTION);
    float *by_inputs = g_new0(float, rows *GNN_WIDTH);
    pass->kernels->attend_back(layer, by_outputs, by_projections, by_gat);
    for (size_t row = 0; row < rows; row++) {
        const float *slopes = by_projections + row * GNN_PROJECTION;
        add_times(by_gat->biases, slopes, 1, GNN_PROJECTION);
        if (index == 1)
            add_times(by_gat->weights[below->below[row]], slopes, 1, GNN_PROJECTION);
    }
    if (index == 1)
        return by_inputs;

    pass->kernels->multiply(&(struct product){GNN_WIDTH, rows, GNN_PROJECTION, layer[-1].outputs, 1,
                                              GNN_WIDTH, by_projections, (float *)by_gat->weights});
    g_autofree float *turned = g_new(float, GNN_PROJECTION *GNN_WIDTH);
    for (size_t k = 0; k < GNN_PROJECTION; k++)
        for (size_t i = 0; i < GNN_WIDTH; i++)
            turned[k * GNN_WIDTH + i] = layer->gat->weights[i][k];
    pass->kernels->multiply(&(struct product){rows, GNN_PROJECTION, GNN_WIDTH, by_projections,
                                              GNN_PROJECTION, 1, turned, by_inputs});
    return by_inputs;
}

/* For each class below, the sum over those that it splits into. Takes over `values`. */
static float *hand_down(const struct level *level, float *values)
{
    float *sums = g_new0(float, level[-1].classes);
    for (size_t c = 0; c < level->classes; c++)
        sums[level->below[c]] += values[c];
    g_free(values);
    return sums;
}

void gnn_backward(const struct gnn_pass *pass, const float *by_scores, float *gradient)
{
    const struct gnn_layout *layout = &pass->layout;
    const struct level *top = &pass->wl_partition->levels[pass->gnn->layers];
    g_autofree float *by_pooled = dense_back(pass, by_scores, gradient);
    g_autofree float *by_gates = gates_back(pass, by_pooled);
    g_autofree float *shares = g_memdup2(pass->shares, top->classes * sizeof *shares);
    g_autofree float *by_outputs = g_new0(float, top->classes *GNN_WIDTH);
    for (size_t c = 0; c < top->classes; c++)
        gradient[layout->pooling + layout->pooled] += by_gates[c];

    for (size_t index = pass->gnn->layers;; index--) {
        const struct level *level = &pass->wl_partition->levels[index];
        for (size_t c = 0; index >= layout->first_pooled && c < level->classes; c++) {
            size_t at = (index - layout->first_pooled) * GNN_WIDTH;
            float *slopes = by_outputs + c * GNN_WIDTH;
            add_times(slopes, by_pooled + at, shares[c], GNN_WIDTH);
            add_times(slopes, pass->gnn->parameters + layout->pooling + at, by_gates[c], GNN_WIDTH);
            add_times(gradient + layout->pooling + at, pass->layers[index].outputs + c * GNN_WIDTH,
                      by_gates[c], GNN_WIDTH);
        }
        if (!index)
            break;
        g_autofree float *above = by_outputs;
        by_outputs = layer_back(pass, index, above, (struct gat *)(void *)gradient + (index - 1));
        shares = hand_down(level, shares);
        by_gates = hand_down(level, by_gates);
    }
}
