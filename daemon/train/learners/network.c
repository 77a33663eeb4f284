#include "train/learners/network.h"

#include "selector/vector.h"
#include "train/learners/adam.h"
#include "train/learners/work.h"

#include <cblas.h>
#include <math.h>

enum { LEAST_ROWS_TO_VALIDATE = 200, VALIDATION_BATCH = 256 };

#define TOLERANCE 1e-4

void network_init(struct network *network, const struct training_set *training_set,
                  const struct hyperparameters *hyperparameters)
{
    *network = (struct network){
        .widths = {training_set->inputs},
        .activation = (Stored__Activation)grid_size(hyperparameters, SETTING_ACTIVATION)};
    const size_t widths[NETWORK_MAX_LAYERS] = {grid_size(hyperparameters, SETTING_WIDTH),
                                               grid_size(hyperparameters, SETTING_NODES),
                                               training_set->outputs};
    for (size_t i = 0; i < NETWORK_MAX_LAYERS; i++) {
        if (!widths[i])
            continue;
        size_t l = network->layers++;
        network->widths[l + 1] = widths[i];
        network->offsets[l + 1] = network->offsets[l] + (network->widths[l] + 1) * widths[i];
    }

    /* Glorot and Bengio (2010). */
    g_autoptr(GRand) random = random_for(hyperparameters->seed, 0);
    network->parameters = g_new(float, network->offsets[network->layers]);
    for (size_t l = 0; l < network->layers; l++) {
        double bound = sqrt((network->activation == STORED__ACTIVATION__SIGMOID ? 2.0 : 6.0) /
                            (double)(network->widths[l] + network->widths[l + 1]));
        for (size_t i = network->offsets[l]; i < network->offsets[l + 1]; i++)
            network->parameters[i] = (float)g_rand_double_range(random, -bound, bound);
    }
}

void network_done(struct network *network)
{
    g_free(network->parameters);
}

/* Its arrays are borrowed. */
static Stored__Layer layer_at(const struct network *network, size_t l)
{
    Stored__Layer layer = STORED__LAYER__INIT;
    layer.n_biases = network->widths[l + 1];
    layer.n_weights = layer.n_biases * network->widths[l];
    layer.weights = network->parameters + network->offsets[l];
    layer.biases = layer.weights + layer.n_weights;
    layer.activation = l + 1 < network->layers ? network->activation : STORED__ACTIVATION__LINEAR;
    return layer;
}

Stored__Layer *network_layer(const struct network *network, size_t layer)
{
    Stored__Layer *copy = g_new(Stored__Layer, 1);
    *copy = layer_at(network, layer);
    copy->weights = g_memdup2(copy->weights, copy->n_weights * sizeof(float));
    copy->biases = g_memdup2(copy->biases, copy->n_biases * sizeof(float));
    return copy;
}

void layer_apply(const Stored__Layer *layer, const float *in, size_t rows, float *out,
                 size_t stride)
{
    int outputs = (int)layer->n_biases, inputs = (int)layer->n_weights / outputs;
    for (size_t row = 0; row < rows; row++)
        memcpy(out + row * stride, layer->biases, layer->n_biases * sizeof *out);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rows, outputs, inputs, 1, in, inputs,
                layer->weights, inputs, 1, out, (int)stride);
    for (size_t row = 0; row < rows; row++)
        vector_activate(out + row * stride, layer->n_biases, layer->activation);
}

/* Turns the last layer's outputs into the loss's derivatives by them. Returns the loss. */
static double compare(const struct training_set *batch, float *outputs)
{
    double loss = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        float *chances = outputs + row * batch->outputs;
        float weight = batch->weights[row] / (float)batch->rows;
        vector_softmax(chances, batch->outputs);
        loss -= weight * logf(fmaxf(chances[batch->labels[row]], 1e-15F));
        chances[batch->labels[row]]--;
        for (size_t k = 0; k < batch->outputs; k++)
            chances[k] *= weight;
    }
    return loss;
}

/* Replaces a layer's outputs with the derivatives by what went into its activation. */
VECTORISED static void pass_back(float *restrict outputs, const float *restrict by_outputs,
                                 size_t count, Stored__Activation activation)
{
    for (size_t i = 0; activation == STORED__ACTIVATION__RELU && i < count; i++)
        outputs[i] = (outputs[i] > 0 ? 1 : 0.0F) * by_outputs[i];
    for (size_t i = 0; activation == STORED__ACTIVATION__SIGMOID && i < count; i++)
        outputs[i] *= (1 - outputs[i]) * by_outputs[i];
    for (size_t i = 0; activation == STORED__ACTIVATION__TANH && i < count; i++)
        outputs[i] = (1 - outputs[i] * outputs[i]) * by_outputs[i];
}

VECTORISED static void sum_rows(const float *restrict values, size_t rows, size_t width,
                                float *restrict sums)
{
    memset(sums, 0, width * sizeof *sums);
    for (size_t row = 0; row < rows; row++)
        for (size_t k = 0; k < width; k++)
            sums[k] += values[row * width + k];
}

static size_t scratch_size(const struct network *network, size_t rows)
{
    size_t size = 0;
    for (size_t l = 1; l <= network->layers; l++)
        size += 2 * rows * network->widths[l];
    return size;
}

static double loss_with(const struct network *network, const struct training_set *batch, double l2,
                        float *gradient, float *scratch)
{
    float *values[NETWORK_MAX_LAYERS + 1] = {(float *)batch->values};
    float decay = (float)(l2 / (double)batch->rows);
    double loss = 0;
    for (size_t l = 0; l < network->layers; l++) {
        Stored__Layer layer = layer_at(network, l);
        values[l + 1] = scratch;
        scratch += batch->rows * layer.n_biases;
        layer_apply(&layer, values[l], batch->rows, values[l + 1], layer.n_biases);
        if (decay > 0)
            loss += decay / 2 * vector_dot(layer.weights, layer.weights, layer.n_weights);
    }
    loss += compare(batch, values[network->layers]);

    for (size_t l = network->layers; gradient && l-- > 0;) {
        Stored__Layer layer = layer_at(network, l);
        int rows = (int)batch->rows, in = (int)network->widths[l], out = (int)layer.n_biases;
        float *by_weights = gradient + network->offsets[l];
        if (decay > 0)
            memcpy(by_weights, layer.weights, layer.n_weights * sizeof *by_weights);
        cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, out, in, rows, 1, values[l + 1], out,
                    values[l], in, decay, by_weights, in);
        sum_rows(values[l + 1], batch->rows, layer.n_biases, by_weights + layer.n_weights);
        if (l == 0)
            break;
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, in, out, 1, values[l + 1], out,
                    layer.weights, in, 0, scratch, in);
        pass_back(values[l], scratch, batch->rows * network->widths[l], network->activation);
    }
    return loss;
}

double network_loss(const struct network *network, const struct training_set *batch, double l2,
                    float *gradient)
{
    g_autofree float *scratch = g_new(float, scratch_size(network, batch->rows));
    return loss_with(network, batch, l2, gradient, scratch);
}

struct training {
    struct network *network;
    const struct training_set *training_set;
    const struct hyperparameters *hyperparameters;
    float *gradient;
    struct adam adam;
};

/* The mean loss over those rows. */
static double pass_over(struct training *t, const uint32_t *rows, size_t count, bool learning)
{
    const struct training_set *all = t->training_set;
    size_t size =
        MIN(learning ? grid_size(t->hyperparameters, SETTING_BATCH) : VALIDATION_BATCH, count);
    g_autofree float *values = g_new(float, size * all->inputs);
    g_autofree uint32_t *labels = g_new0(uint32_t, size);
    g_autofree float *weights = g_new0(float, size);
    g_autofree float *scratch = g_new(float, scratch_size(t->network, size));
    struct training_set batch = {0, all->inputs, values, all->outputs, labels, .weights = weights};
    double loss = 0;
    for (size_t from = 0; from < count; from += size) {
        batch.rows = MIN(size, count - from);
        for (size_t i = 0; i < batch.rows; i++) {
            uint32_t row = rows[from + i];
            memcpy(values + i * all->inputs, all->values + row * all->inputs,
                   all->inputs * sizeof *values);
            labels[i] = all->labels[row];
            weights[i] = all->weights[row];
        }
        loss += (double)batch.rows *
                loss_with(t->network, &batch, learning ? t->hyperparameters->values[SETTING_L2] : 0,
                          learning ? t->gradient : NULL, scratch);
        if (learning)
            adam_step(&t->adam, t->network->parameters, t->gradient,
                      t->hyperparameters->values[SETTING_RATE], 0);
    }
    return loss / (double)count;
}

/* It stops when the loss has not fallen for `patience` epochs. With a part of the rows kept for
 * validation, that is their loss, and the best epoch's parameters stay. */
void network_train(struct network *network, const struct training_set *training_set,
                   const struct hyperparameters *hyperparameters)
{
    size_t count = network->offsets[network->layers];
    size_t epochs = grid_size(hyperparameters, SETTING_EPOCHS);
    size_t patience = grid_size(hyperparameters, SETTING_PATIENCE);
    size_t kept =
        training_set->rows < LEAST_ROWS_TO_VALIDATE
            ? 0
            : (size_t)(hyperparameters->values[SETTING_VALIDATION] * (double)training_set->rows);
    size_t rows = training_set->rows - kept;
    g_autoptr(GRand) random = random_for(hyperparameters->seed, 1);
    g_autofree uint32_t *order = indices_new(training_set->rows, random);
    g_autofree float *memory = g_new0(float, 3 * count);
    g_autofree float *best = g_memdup2(network->parameters, count * sizeof *best);
    struct training t = {
        network, training_set, hyperparameters, memory, {count, 0, memory + count}};

    double least = INFINITY;
    size_t epoch = 0;
    for (size_t idle = 0; epoch < epochs && (!patience || idle <= patience); epoch++) {
        for (size_t i = 0; i < rows; i++)
            random_draw(random, order, i, rows);
        double loss = pass_over(&t, order, rows, true);
        loss = kept ? pass_over(&t, order + rows, kept, false) : loss;
        idle = loss < least - TOLERANCE ? 0 : idle + 1;
        if (loss < least || (!kept && isfinite(loss)))
            memcpy(best, network->parameters, count * sizeof *best);
        least = fmin(least, loss);
        work_advance(hyperparameters->fraction / (double)epochs);
    }
    memcpy(network->parameters, best, count * sizeof *best);
    work_advance(hyperparameters->fraction * (double)(epochs - epoch) / (double)epochs);
}
