#include "train/learners/learner.h"

#include "selector/vector.h"
#include "train/learners/broad.h"
#include "train/learners/network.h"
#include "train/learners/svm.h"
#include "train/learners/trees.h"
#include "train/learners/work.h"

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

VECTORISED static void sum_columns(const struct training_set *training_set, double *restrict sums,
                                   double *restrict squares)
{
    const float *first =
        training_set->values; /* as the origin, it makes a constant's variance exact */
    size_t inputs = training_set->inputs;
    for (size_t row = 0; row < training_set->rows; row++) {
        const float *values = training_set->values + row * inputs;
        for (size_t i = 0; i < inputs; i++) {
            double offset = (double)values[i] - first[i];
            sums[i] += offset;
            squares[i] += offset * offset;
        }
    }
}

void predictor_standardise(Stored__Predictor *predictor, const struct training_set *training_set)
{
    size_t inputs = training_set->inputs;
    g_autofree double *sums = g_new0(double, 2 * inputs);
    sum_columns(training_set, sums, sums + inputs);
    predictor->n_shifts = predictor->n_scales = inputs;
    predictor->shifts = g_new(float, inputs);
    predictor->scales = g_new(float, inputs);
    for (size_t i = 0; i < inputs; i++) {
        double mean = sums[i] / (double)training_set->rows;
        double variance = sums[inputs + i] / (double)training_set->rows - mean * mean;
        predictor->shifts[i] = (float)(training_set->values[i] + mean);
        predictor->scales[i] = variance > 1e-20 ? (float)(1 / sqrt(variance)) : 1;
    }
}

float *predictor_standard_values(const Stored__Predictor *predictor,
                                 const struct training_set *training_set)
{
    size_t inputs = training_set->inputs;
    float *restrict values = g_new(float, training_set->rows *inputs + 1);
    for (size_t row = 0; row < training_set->rows; row++)
        for (size_t i = 0; i < inputs; i++)
            values[row * inputs + i] =
                (training_set->values[row * inputs + i] - predictor->shifts[i]) *
                predictor->scales[i];
    return values;
}

/* Gives the predictor an output for each class that occurs, or with `all` for every one. Fills in
 * the rows' outputs, and if `balanced` makes those classes weigh the same. */
static void choose_outputs(Stored__Predictor *predictor, const struct training_set *training_set,
                           bool all, bool balanced, uint32_t *labels, float *weights)
{
    g_autofree size_t *counts = g_new0(size_t, training_set->outputs);
    g_autofree uint32_t *output_of = g_new0(uint32_t, training_set->outputs);
    for (size_t row = 0; row < training_set->rows; row++)
        counts[training_set->labels[row]]++;
    size_t occurring = predictor->n_classes = 0;
    for (uint32_t class = 0; class < training_set->outputs; class ++) {
        occurring += counts[class] > 0;
        output_of[class] = (uint32_t)predictor->n_classes;
        if (counts[class] || all)
            predictor->classes[predictor->n_classes++] = class;
    }
    for (size_t row = 0; row < training_set->rows; row++) {
        labels[row] = output_of[training_set->labels[row]];
        if (balanced)
            weights[row] *=
                (float)training_set->rows / (float)(occurring * counts[training_set->labels[row]]);
    }
}

static float *weights_of(const struct training_set *training_set)
{
    float *weights = g_new0(float, training_set->rows + 1);
    for (size_t row = 0; row < training_set->rows; row++)
        weights[row] = training_set->weights ? training_set->weights[row] : 1;
    return weights;
}

static void fit_trees(Stored__Predictor *predictor, enum learner learner,
                      const struct training_set *training_set,
                      const struct hyperparameters *hyperparameters)
{
    struct ranks ranks;
    ranks_init(&ranks, training_set);
    predictor->trees = learner == LEARNER_TREE ? trees_single(&ranks, training_set, hyperparameters)
                       : learner == LEARNER_FOREST
                           ? trees_forest(&ranks, training_set, hyperparameters, NULL)
                           : trees_boost(&ranks, training_set, hyperparameters);
    ranks_done(&ranks);
}

/* Leaves out the last `dropped` layers. */
static void fit_network(Stored__Predictor *predictor, const struct training_set *training_set,
                        const struct hyperparameters *hyperparameters, size_t dropped)
{
    struct network network;
    network_init(&network, training_set, hyperparameters);
    network_train(&network, training_set, hyperparameters);
    predictor->layers = g_new(Stored__Layer *, network.layers);
    for (size_t l = 0; l + dropped < network.layers; l++)
        predictor->layers[predictor->n_layers++] = network_layer(&network, l);
    network_done(&network);
}

/* A logistic regression from the scores to the classes, on a sample of the training set. Without
 * `scores`, the predictor's layers give them. */
static void calibrate(Stored__Predictor *predictor, const struct training_set *training_set,
                      const float *scores, uint32_t seed)
{
    size_t rows = MIN(training_set->rows, CALIBRATION_ROWS);
    size_t width = scores ? training_set->outputs : training_set->inputs;
    g_autoptr(GRand) random = random_for(seed, 3);
    g_autofree uint32_t *order = indices_new(training_set->rows, NULL);
    g_autofree float *values = g_new(float, rows *width);
    g_autofree uint32_t *labels = g_new(uint32_t, rows);
    for (size_t i = 0; i < rows; i++) {
        size_t row = random_draw(random, order, i, training_set->rows);
        memcpy(values + i * width, (scores ? scores : training_set->values) + row * width,
               width * sizeof *values);
        labels[i] = training_set->labels[row];
    }
    g_autofree float *outputs =
        scores ? NULL : layers_apply(predictor, predictor->n_layers, values, rows);
    struct training_set sample = {rows, training_set->outputs, scores ? values : outputs,
                                  training_set->outputs, .labels = labels};
    g_autofree float *weights = weights_of(&sample);
    sample.weights = weights;
    struct hyperparameters hyperparameters = {{[SETTING_RATE] = 0.2,
                                               [SETTING_L2] = 0.1,
                                               [SETTING_BATCH] = ceil((double)rows / 4),
                                               [SETTING_EPOCHS] = CALIBRATION_STEPS / 4.0},
                                              .seed = seed};
    struct network network;
    network_init(&network, &sample, &hyperparameters);
    network_train(&network, &sample, &hyperparameters);
    predictor->calibration = network_layer(&network, 0);
    network_done(&network);
}

static void fit_standardised(Stored__Predictor *predictor, enum learner learner,
                             struct training_set training_set,
                             struct hyperparameters hyperparameters)
{
    predictor_standardise(predictor, &training_set);
    g_autofree float *values = predictor_standard_values(predictor, &training_set);
    training_set.values = values;
    if (learner == LEARNER_NEIGHBOURS) {
        Stored__Neighbours *neighbours = predictor->neighbours = STORED_NEW(Neighbours, neighbours);
        neighbours->count = (uint32_t)grid_size(&hyperparameters, SETTING_K);
        neighbours->n_rows = training_set.rows * training_set.inputs;
        neighbours->rows = g_steal_pointer(&values);
        neighbours->n_outputs = neighbours->n_votes = training_set.rows;
        neighbours->outputs =
            g_memdup2(training_set.labels, training_set.rows * sizeof *training_set.labels);
        neighbours->votes = weights_of(&training_set);
        work_advance(hyperparameters.fraction);
    } else if (learner == LEARNER_SVM) {
        g_autofree float *scores = g_new0(float, training_set.rows *training_set.outputs);
        predictor->kernel = svm_fit(&training_set, &hyperparameters, scores);
        calibrate(predictor, &training_set, scores, hyperparameters.seed);
    } else if (learner == LEARNER_NETWORK) {
        fit_network(predictor, &training_set, &hyperparameters, 0);
    } else {
        if (learner == LEARNER_HYBRID) {
            fit_network(predictor, &training_set, &hyperparameters, 1);
            hyperparameters.fraction = 0;
        }
        broad_fit(predictor, &training_set, &hyperparameters);
        calibrate(predictor, &training_set, NULL, hyperparameters.seed);
    }
}

Stored__Predictor *learner_fit(enum learner learner, const struct training_set *training_set,
                               const struct hyperparameters *hyperparameters)
{
    Stored__Predictor *predictor =
        predictor_new(training_set->inputs, training_set->labels ? training_set->outputs : 0);
    g_autofree uint32_t *labels = g_new0(uint32_t, training_set->rows);
    g_autofree float *weights = weights_of(training_set);
    struct training_set ready = *training_set;
    ready.weights = weights;
    if (training_set->labels) {
        /* Rows that are added to Broad Learning later may be of any class. */
        choose_outputs(predictor, training_set,
                       learner == LEARNER_BROAD || learner == LEARNER_HYBRID,
                       grid_size(hyperparameters, SETTING_BALANCED), labels, weights);
        ready.labels = labels;
        ready.outputs = predictor->n_classes;
    }
    if (predictor->n_classes == 1)
        work_advance(hyperparameters->fraction);
    else if (learner == LEARNER_TREE || learner == LEARNER_FOREST || learner == LEARNER_BOOST)
        fit_trees(predictor, learner, &ready, hyperparameters);
    else
        fit_standardised(predictor, learner, ready, *hyperparameters);
    return predictor;
}

void learner_extend(Stored__Predictor *predictor, const struct training_set *training_set,
                    double fraction)
{
    g_autofree float *values = predictor_standard_values(predictor, training_set);
    g_autofree float *weights = weights_of(training_set);
    struct training_set ready = *training_set;
    ready.values = values;
    ready.weights = weights;
    broad_extend(predictor, &ready, fraction);
}
