#include "train/learners/broad.h"

#include "selector/predictor.h"
#include "train/learners/network.h"
#include "train/learners/work.h"

#include <cblas.h>
#include <lapack.h>
#include <math.h>

enum { BLOCK_ROWS = 512, STRIPES = 4 };

static size_t width_after(const Stored__Predictor *predictor, size_t layers)
{
    return layers ? layer_width(predictor->layers[layers - 1]) : predictor->inputs;
}

float *layers_apply(const Stored__Predictor *predictor, size_t layers, const float *values,
                    size_t rows)
{
    float *out = NULL;
    for (size_t l = 0; l < layers; l++) {
        const Stored__Layer *layer = predictor->layers[l];
        size_t width = width_after(predictor, l + 1), kept = width - layer->n_biases;
        float *next = g_new(float, rows *width);
        for (size_t row = 0; kept && row < rows; row++)
            memcpy(next + row * width, values + row * kept, kept * sizeof *next);
        layer_apply(layer, values, rows, next + kept, width);
        g_free(out);
        values = out = next;
    }
    return out;
}

/* With no generator, its numbers are 0. */
static Stored__Layer *add_layer(Stored__Predictor *predictor, size_t outputs, GRand *random)
{
    Stored__Layer *layer = STORED_NEW(Layer, layer);
    layer->n_biases = outputs;
    layer->n_weights = outputs * width_after(predictor, predictor->n_layers);
    layer->weights = g_new0(float, layer->n_weights);
    layer->biases = g_new0(float, outputs);
    for (size_t i = 0; random && i < layer->n_weights; i++)
        layer->weights[i] = (float)g_rand_double_range(random, -1, 1);
    for (size_t i = 0; random && i < outputs; i++)
        layer->biases[i] = (float)g_rand_double_range(random, -1, 1);
    predictor->layers = g_renew(Stored__Layer *, predictor->layers, predictor->n_layers + 1);
    return predictor->layers[predictor->n_layers++] = layer;
}

/* Scales the last layer's weights so that its outputs are about 1 in size. */
static void rescale(Stored__Predictor *predictor, const struct training_set *training_set)
{
    Stored__Layer *layer = predictor->layers[predictor->n_layers - 1];
    size_t rows = MIN(training_set->rows, 4 * BLOCK_ROWS);
    g_autofree float *out =
        layers_apply(predictor, predictor->n_layers, training_set->values, rows);
    int count = (int)(rows * layer->n_biases);
    cblas_sscal((int)layer->n_weights, sqrtf((float)count) / cblas_snrm2(count, out, 1),
                layer->weights, 1);
}

/* The rows are summed in a fixed number of stripes, so that threads do not change the result. */
struct sums {
    const Stored__Predictor *predictor;
    const struct training_set *training_set;
    size_t width;
    double *grams, *moments; /* of each stripe; a gram is a square, filled on one side */
    double fraction;
};

static void sum_stripe(size_t stripe, void *data)
{
    const struct sums *sums = data;
    const struct training_set *training_set = sums->training_set;
    size_t width = sums->width;
    double *moments = sums->moments + stripe * training_set->outputs * width;
    g_autofree double *block = g_new(double, BLOCK_ROWS *width);
    for (size_t from = stripe * BLOCK_ROWS; from < training_set->rows;
         from += STRIPES * BLOCK_ROWS) {
        size_t rows = MIN(training_set->rows - from, BLOCK_ROWS);
        g_autofree float *nodes =
            layers_apply(sums->predictor, sums->predictor->n_layers - 1,
                         training_set->values + from * training_set->inputs, rows);
        for (size_t row = 0; row < rows; row++) {
            double root = sqrtf(training_set->weights[from + row]);
            double *restrict scaled = block + row * width;
            double *restrict moment = moments + training_set->labels[from + row] * width;
            for (size_t i = 0; i < width; i++) {
                scaled[i] = root * nodes[row * width + i];
                moment[i] += root * scaled[i];
            }
        }
        cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (int)width, (int)rows, 1, block,
                    (int)width, 1, sums->grams + stripe * width * width, (int)width);
        work_advance(sums->fraction * (double)rows / (double)training_set->rows);
    }
}

void broad_extend(Stored__Predictor *predictor, const struct training_set *training_set,
                  double fraction)
{
    size_t width = width_after(predictor, predictor->n_layers - 1), square = width * width;
    g_autofree double *grams = g_new0(double, STRIPES *square);
    g_autofree double *moments = g_new0(double, STRIPES * predictor->n_moments);
    work_each(STRIPES, sum_stripe,
              &(struct sums){predictor, training_set, width, grams, moments, fraction});

    double *stored = predictor->gram;
    for (size_t i = 0; i < width; i++) {
        for (size_t j = 0; j <= i; j++, stored++) {
            for (size_t stripe = 0; stripe < STRIPES; stripe++)
                *stored += grams[stripe * square + i * width + j];
            grams[i * width + j] = *stored;
        }
    }
    for (size_t i = 0; i < STRIPES * predictor->n_moments; i++)
        predictor->moments[i % predictor->n_moments] += moments[i];
    memcpy(moments, predictor->moments, predictor->n_moments * sizeof *moments);

    /* Cholesky's method can fail only if rounding outweighs the ridge; the weights then stay. */
    lapack_int size = (lapack_int)width, outputs = (lapack_int)training_set->outputs, failure;
    LAPACK_dposv("U", &size, &outputs, grams, &size, moments, &size, &failure);
    for (size_t i = 0; !failure && i < predictor->n_moments; i++)
        predictor->layers[predictor->n_layers - 1]->weights[i] = (float)moments[i];
}

void broad_fit(Stored__Predictor *predictor, const struct training_set *training_set,
               const struct hyperparameters *hyperparameters)
{
    g_autoptr(GRand) random = random_for(hyperparameters->seed, 2);
    add_layer(predictor, grid_size(hyperparameters, SETTING_WIDTH), random);
    Stored__Layer *enhancement =
        add_layer(predictor, grid_size(hyperparameters, SETTING_NODES), random);
    if (grid_size(hyperparameters, SETTING_RESCALE))
        rescale(predictor, training_set);
    enhancement->activation = (Stored__Activation)grid_size(hyperparameters, SETTING_ACTIVATION);
    enhancement->keeps_input = true;
    size_t width = width_after(predictor, predictor->n_layers);
    predictor->n_moments = add_layer(predictor, training_set->outputs, NULL)->n_weights;
    predictor->moments = g_new0(double, predictor->n_moments);
    predictor->n_gram = width * (width + 1) / 2;
    predictor->gram = g_new0(double, predictor->n_gram);
    for (size_t i = 1; i <= width; i++)
        predictor->gram[i * (i + 1) / 2 - 1] = 1 / hyperparameters->values[SETTING_LAMBDA];
    broad_extend(predictor, training_set, hyperparameters->fraction);
}
