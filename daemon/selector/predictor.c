#include "selector/predictor.h"

#include "selector/forest.h"
#include "selector/vector.h"

#include <glib.h>
#include <math.h>

static void apply_layer(const Stored__Layer *layer, const float *in, float *out)
{
    size_t width = layer->n_weights / layer->n_biases;
    if (layer->keeps_input)
        out = mempcpy(out, in, width * sizeof *in);
    for (size_t k = 0; k < layer->n_biases; k++)
        out[k] = layer->biases[k] + vector_dot(layer->weights + k * width, in, width);
    vector_activate(out, layer->n_biases, layer->activation);
}

size_t layer_width(const Stored__Layer *layer)
{
    return layer->n_biases + (layer->keeps_input ? layer->n_weights / layer->n_biases : 0);
}

static void score_layers(const Stored__Predictor *predictor, const float *row, float *scores)
{
    g_autofree float *values = NULL;
    for (size_t l = 0; l + 1 < predictor->n_layers; l++) {
        float *next = g_new(float, layer_width(predictor->layers[l]));
        apply_layer(predictor->layers[l], row, next);
        g_free(values);
        row = values = next;
    }
    apply_layer(predictor->layers[predictor->n_layers - 1], row, scores);
}

struct vote {
    float value, weight;
    uint32_t output;
};

static int by_value(const void *one, const void *other)
{
    float a = ((const struct vote *)one)->value, b = ((const struct vote *)other)->value;
    return (a > b) - (a < b);
}

static float weighted_median(const Stored__Trees *trees, const float *row)
{
    g_autofree struct vote *votes = g_new0(struct vote, trees->n_roots);
    float left = 0;
    for (size_t t = 0; t < trees->n_roots; t++) {
        votes[t].value = trees->leaves[nodes_descend(trees->nodes, trees->roots[t], row)];
        votes[t].weight = trees->says[t];
        left += trees->says[t] / 2;
    }
    qsort(votes, trees->n_roots, sizeof *votes, by_value);
    size_t t = 0;
    for (; t + 1 < trees->n_roots && votes[t].weight < left; t++)
        left -= votes[t].weight;
    return votes[t].value;
}

static void score_trees(const Stored__Trees *trees, const float *row, float *scores, size_t outputs)
{
    for (size_t t = 0; t < trees->n_roots; t++) {
        const float *leaf = trees->leaves + nodes_descend(trees->nodes, trees->roots[t], row);
        for (size_t k = 0; k < outputs; k++)
            scores[k] += leaf[k] / (float)trees->n_roots;
    }
}

static void score_kernel(const Stored__Kernel *kernel, const float *row, size_t inputs,
                         float *scores)
{
    size_t outputs = kernel->n_biases, count = kernel->n_coefficients / outputs;
    g_autofree float *likeness = g_new(float, count + 1);
    for (size_t v = 0; v < count; v++)
        likeness[v] =
            -kernel->gamma * vector_squared_distance(kernel->vectors + v * inputs, row, inputs);
    vector_exp(likeness, count);
    memcpy(scores, kernel->biases, outputs * sizeof *scores);
    for (size_t v = 0; v < count; v++)
        for (size_t k = 0; k < outputs; k++)
            scores[k] += kernel->coefficients[v * outputs + k] * likeness[v];
}

static void score_neighbours(const Stored__Neighbours *neighbours, const float *row, size_t inputs,
                             float *scores)
{
    size_t found = 0;
    g_autofree struct vote *nearest = g_new0(struct vote, neighbours->count + 1);
    for (size_t i = 0; i < neighbours->n_outputs; i++) {
        float distance = vector_squared_distance(neighbours->rows + i * inputs, row, inputs);
        size_t at = found;
        for (; at > 0 && distance < nearest[at - 1].value; at--)
            nearest[at] = nearest[at - 1];
        nearest[at] = (struct vote){distance, neighbours->votes[i], neighbours->outputs[i]};
        found = MIN(found + 1, neighbours->count);
    }
    float total = 0;
    for (size_t i = 0; i < found; i++)
        total += nearest[i].weight;
    for (size_t i = 0; i < found; i++)
        scores[nearest[i].output] += nearest[i].weight / total;
}

void predictor_score(const Stored__Predictor *predictor, const float *row, float *scores)
{
    g_autofree float *standard = g_new(float, predictor->n_shifts);
    for (size_t i = 0; i < predictor->n_shifts; i++)
        standard[i] = (row[i] - predictor->shifts[i]) * predictor->scales[i];
    row = standard ? standard : row;

    memset(scores, 0, predictor_outputs(predictor) * sizeof *scores);
    if (predictor->n_layers)
        score_layers(predictor, row, scores);
    else if (predictor->trees && predictor->trees->n_says)
        *scores = weighted_median(predictor->trees, row);
    else if (predictor->trees)
        score_trees(predictor->trees, row, scores, predictor_outputs(predictor));
    else if (predictor->kernel)
        score_kernel(predictor->kernel, row, predictor->inputs, scores);
    else if (predictor->neighbours)
        score_neighbours(predictor->neighbours, row, predictor->inputs, scores);
    else
        *scores = 1;
}

uint32_t predictor_classify(const Stored__Predictor *predictor, const float *row, float *chances,
                            size_t classes)
{
    size_t outputs = predictor_outputs(predictor);
    g_autofree float *scores = g_new(float, 2 * outputs);
    predictor_score(predictor, row, scores);
    uint32_t best = predictor->classes[vector_argmax(scores, outputs)];
    float *shares = predictor->calibration ? scores + outputs : scores;
    if (predictor->calibration)
        apply_layer(predictor->calibration, scores, shares);
    if (predictor->calibration || predictor->n_layers)
        vector_softmax(shares, outputs);
    memset(chances, 0, classes * sizeof *chances);
    for (size_t k = 0; k < outputs; k++)
        chances[predictor->classes[k]] = shares[k];
    return best;
}

static bool layers_are_valid(Stored__Layer *const *layers, size_t count, size_t width,
                             size_t outputs)
{
    for (size_t l = 0; l < count; l++) {
        if (!layers[l]->n_biases || layers[l]->n_biases > PREDICTOR_MAX_WIDTH ||
            layers[l]->n_weights != layers[l]->n_biases * width)
            return false;
        width = layer_width(layers[l]);
    }
    return !count || width == outputs;
}

static bool trees_are_valid(const Stored__Trees *trees, size_t inputs, size_t outputs)
{
    if (!trees->n_roots || (trees->n_says && trees->n_says != trees->n_roots) ||
        !vector_is_within(trees->leaves, trees->n_leaves, -INFINITY, INFINITY) ||
        !nodes_are_valid(trees->nodes, trees->n_nodes, trees->roots, trees->n_roots, inputs))
        return false;
    for (size_t at = 0; at < trees->n_nodes; at += NODE_WIDTH)
        if (trees->nodes[at + NODE_FEATURE] == NODE_LEAF &&
            trees->nodes[at + NODE_RIGHT] + outputs > trees->n_leaves)
            return false;
    return true;
}

static bool kernel_is_valid(const Stored__Kernel *kernel, size_t inputs, size_t outputs)
{
    return kernel->n_biases == outputs &&
           kernel->n_vectors == kernel->n_coefficients / outputs * inputs;
}

static bool neighbours_are_valid(const Stored__Neighbours *neighbours, size_t inputs,
                                 size_t outputs)
{
    return neighbours->count <= PREDICTOR_MAX_WIDTH &&
           neighbours->n_rows == neighbours->n_outputs * inputs &&
           neighbours->n_votes == neighbours->n_outputs &&
           indices_are_below(neighbours->outputs, neighbours->n_outputs, outputs);
}

static bool sums_are_valid(const Stored__Predictor *p)
{
    size_t width = p->n_moments / predictor_outputs(p);
    return !p->n_gram || (p->n_layers && p->layers[p->n_layers - 1]->n_weights == p->n_moments &&
                          p->n_gram == width * (width + 1) / 2);
}

bool predictor_is_valid(const Stored__Predictor *p, size_t inputs, size_t classes)
{
    size_t outputs = predictor_outputs(p);
    return inputs && p->inputs == inputs && !p->n_classes == !classes && p->n_classes <= classes &&
           indices_are_below(p->classes, p->n_classes, classes) && p->n_shifts == p->n_scales &&
           (!p->n_shifts || p->n_shifts == inputs) &&
           layers_are_valid(p->layers, p->n_layers, inputs, outputs) &&
           layers_are_valid(&p->calibration, p->calibration != NULL, outputs, outputs) &&
           (!p->trees || trees_are_valid(p->trees, inputs, outputs)) &&
           (!p->kernel || kernel_is_valid(p->kernel, inputs, outputs)) &&
           (!p->neighbours || neighbours_are_valid(p->neighbours, inputs, outputs)) &&
           sums_are_valid(p);
}
