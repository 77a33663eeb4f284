#include "learn/learner.h"

#include "learn/broad.h"
#include "learn/network.h"
#include "learn/svm.h"
#include "learn/trees.h"
#include "learn/work.h"
#include "model/vector.h"

#include <math.h>

enum { CALIBRATION_ROWS = 2000, CALIBRATION_STEPS = 150 };

Stored__Predictor *predictor_new(size_t inputs, size_t classes)
{
    Stored__Predictor *predictor = STORED_NEW(Predictor, predictor);
    predictor->inputs = (uint32_t)inputs;
    predictor->n_classes = classes;
    predictor->classes = indices_new(classes, NULL);
    return predictor;
}

VECTORISED static void sum_columns(const struct lesson *lesson, double *restrict sums,
                                   double *restrict squares)
{
    const float *first = lesson->values; /* as the origin, it makes a constant's variance exact */
    size_t inputs = lesson->inputs;
    for (size_t row = 0; row < lesson->rows; row++) {
        const float *values = lesson->values + row * inputs;
        for (size_t i = 0; i < inputs; i++) {
            double offset = (double)values[i] - first[i];
            sums[i] += offset;
            squares[i] += offset * offset;
        }
    }
}

void predictor_standardise(Stored__Predictor *predictor, const struct lesson *lesson)
{
    size_t inputs = lesson->inputs;
    g_autofree double *sums = g_new0(double, 2 * inputs);
    sum_columns(lesson, sums, sums + inputs);
    predictor->n_shifts = predictor->n_scales = inputs;
    predictor->shifts = g_new(float, inputs);
    predictor->scales = g_new(float, inputs);
    for (size_t i = 0; i < inputs; i++) {
        double mean = sums[i] / (double)lesson->rows;
        double variance = sums[inputs + i] / (double)lesson->rows - mean * mean;
        predictor->shifts[i] = (float)(lesson->values[i] + mean);
        predictor->scales[i] = variance > 1e-20 ? (float)(1 / sqrt(variance)) : 1;
    }
}

float *predictor_standard_values(const Stored__Predictor *predictor, const struct lesson *lesson)
{
    size_t inputs = lesson->inputs;
    float *restrict values = g_new(float, lesson->rows *inputs + 1);
    for (size_t row = 0; row < lesson->rows; row++)
        for (size_t i = 0; i < inputs; i++)
            values[row * inputs + i] =
                (lesson->values[row * inputs + i] - predictor->shifts[i]) * predictor->scales[i];
    return values;
}

/* Gives the predictor an output for each class that occurs, or with `all` for every one. Fills in
 * the rows' outputs, and if `balanced` makes those classes weigh the same. */
static void choose_outputs(Stored__Predictor *predictor, const struct lesson *lesson, bool all,
                           bool balanced, uint32_t *labels, float *weights)
{
    g_autofree size_t *counts = g_new0(size_t, lesson->outputs);
    g_autofree uint32_t *output_of = g_new0(uint32_t, lesson->outputs);
    for (size_t row = 0; row < lesson->rows; row++)
        counts[lesson->labels[row]]++;
    size_t occurring = predictor->n_classes = 0;
    for (uint32_t class = 0; class < lesson->outputs; class ++) {
        occurring += counts[class] > 0;
        output_of[class] = (uint32_t)predictor->n_classes;
        if (counts[class] || all)
            predictor->classes[predictor->n_classes++] = class;
    }
    for (size_t row = 0; row < lesson->rows; row++) {
        labels[row] = output_of[lesson->labels[row]];
        if (balanced)
            weights[row] *= (float)lesson->rows / (float)(occurring * counts[lesson->labels[row]]);
    }
}

static float *weights_of(const struct lesson *lesson)
{
    float *weights = g_new0(float, lesson->rows + 1);
    for (size_t row = 0; row < lesson->rows; row++)
        weights[row] = lesson->weights ? lesson->weights[row] : 1;
    return weights;
}

static void fit_trees(Stored__Predictor *predictor, enum learner learner,
                      const struct lesson *lesson, const struct recipe *recipe)
{
    struct ranks ranks;
    ranks_init(&ranks, lesson);
    predictor->trees = learner == LEARNER_TREE     ? trees_single(&ranks, lesson, recipe)
                       : learner == LEARNER_FOREST ? trees_forest(&ranks, lesson, recipe, NULL)
                                                   : trees_boost(&ranks, lesson, recipe);
    ranks_done(&ranks);
}

/* Leaves out the last `dropped` layers. */
static void fit_network(Stored__Predictor *predictor, const struct lesson *lesson,
                        const struct recipe *recipe, size_t dropped)
{
    struct network network;
    network_init(&network, lesson, recipe);
    network_train(&network, lesson, recipe);
    predictor->layers = g_new(Stored__Layer *, network.layers);
    for (size_t l = 0; l + dropped < network.layers; l++)
        predictor->layers[predictor->n_layers++] = network_layer(&network, l);
    network_done(&network);
}

/* A logistic regression from the scores to the classes, on a sample of the lesson.
 * Without `scores`, the predictor's layers give them. */
static void calibrate(Stored__Predictor *predictor, const struct lesson *lesson,
                      const float *scores, uint32_t seed)
{
    size_t rows = MIN(lesson->rows, CALIBRATION_ROWS);
    size_t width = scores ? lesson->outputs : lesson->inputs;
    g_autoptr(GRand) random = random_for(seed, 3);
    g_autofree uint32_t *order = indices_new(lesson->rows, NULL);
    g_autofree float *values = g_new(float, rows *width);
    g_autofree uint32_t *labels = g_new(uint32_t, rows);
    for (size_t i = 0; i < rows; i++) {
        size_t row = random_draw(random, order, i, lesson->rows);
        memcpy(values + i * width, (scores ? scores : lesson->values) + row * width,
               width * sizeof *values);
        labels[i] = lesson->labels[row];
    }
    g_autofree float *outputs =
        scores ? NULL : layers_apply(predictor, predictor->n_layers, values, rows);
    struct lesson sample = {rows, lesson->outputs, scores ? values : outputs, lesson->outputs,
                            .labels = labels};
    g_autofree float *weights = weights_of(&sample);
    sample.weights = weights;
    struct recipe recipe = {{[SETTING_RATE] = 0.2,
                             [SETTING_L2] = 0.1,
                             [SETTING_BATCH] = ceil((double)rows / 4),
                             [SETTING_EPOCHS] = CALIBRATION_STEPS / 4.0},
                            .seed = seed};
    struct network network;
    network_init(&network, &sample, &recipe);
    network_train(&network, &sample, &recipe);
    predictor->calibration = network_layer(&network, 0);
    network_done(&network);
}

static void fit_standardised(Stored__Predictor *predictor, enum learner learner,
                             struct lesson lesson, struct recipe recipe)
{
    predictor_standardise(predictor, &lesson);
    g_autofree float *values = predictor_standard_values(predictor, &lesson);
    lesson.values = values;
    if (learner == LEARNER_NEIGHBOURS) {
        Stored__Neighbours *neighbours = predictor->neighbours = STORED_NEW(Neighbours, neighbours);
        neighbours->count = (uint32_t)recipe_count(&recipe, SETTING_K);
        neighbours->n_rows = lesson.rows * lesson.inputs;
        neighbours->rows = g_steal_pointer(&values);
        neighbours->n_outputs = neighbours->n_votes = lesson.rows;
        neighbours->outputs = g_memdup2(lesson.labels, lesson.rows * sizeof *lesson.labels);
        neighbours->votes = weights_of(&lesson);
        work_advance(recipe.share);
    } else if (learner == LEARNER_SVM) {
        g_autofree float *scores = g_new0(float, lesson.rows *lesson.outputs);
        predictor->kernel = svm_fit(&lesson, &recipe, scores);
        calibrate(predictor, &lesson, scores, recipe.seed);
    } else if (learner == LEARNER_NETWORK) {
        fit_network(predictor, &lesson, &recipe, 0);
    } else {
        if (learner == LEARNER_HYBRID) {
            fit_network(predictor, &lesson, &recipe, 1);
            recipe.share = 0;
        }
        broad_fit(predictor, &lesson, &recipe);
        calibrate(predictor, &lesson, NULL, recipe.seed);
    }
}

Stored__Predictor *learner_fit(enum learner learner, const struct lesson *lesson,
                               const struct recipe *recipe)
{
    Stored__Predictor *predictor =
        predictor_new(lesson->inputs, lesson->labels ? lesson->outputs : 0);
    g_autofree uint32_t *labels = g_new0(uint32_t, lesson->rows);
    g_autofree float *weights = weights_of(lesson);
    struct lesson ready = *lesson;
    ready.weights = weights;
    if (lesson->labels) {
        /* Rows that are added to Broad Learning later may be of any class. */
        choose_outputs(predictor, lesson, learner == LEARNER_BROAD || learner == LEARNER_HYBRID,
                       recipe_count(recipe, SETTING_BALANCED), labels, weights);
        ready.labels = labels;
        ready.outputs = predictor->n_classes;
    }
    if (predictor->n_classes == 1)
        work_advance(recipe->share);
    else if (learner == LEARNER_TREE || learner == LEARNER_FOREST || learner == LEARNER_BOOST)
        fit_trees(predictor, learner, &ready, recipe);
    else
        fit_standardised(predictor, learner, ready, *recipe);
    return predictor;
}

void learner_extend(Stored__Predictor *predictor, const struct lesson *lesson, double share)
{
    g_autofree float *values = predictor_standard_values(predictor, lesson);
    g_autofree float *weights = weights_of(lesson);
    struct lesson ready = *lesson;
    ready.values = values;
    ready.weights = weights;
    broad_extend(predictor, &ready, share);
}
