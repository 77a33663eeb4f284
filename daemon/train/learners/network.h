/* A multi-layer perceptron with a softmax output, trained by Adam on cross-entropy. */
#pragma once

#include "train/learners/training_set.h"

enum { NETWORK_MAX_LAYERS = 3 };

/* Its parameters lie in one array: for each layer its weights, as they are stored, then its biases.
 */
struct network {
    size_t layers;
    size_t widths[NETWORK_MAX_LAYERS + 1]; /* the inputs, and then each layer's outputs */
    size_t
        offsets[NETWORK_MAX_LAYERS + 1]; /* of each layer's parameters; the last is their count */
    Stored__Activation activation;
    float *parameters;
};

/* The hidden layers have the hyperparameters' `width` and `nodes`; one of 0 is left out. */
void network_init(struct network *network, const struct training_set *training_set,
                  const struct hyperparameters *hyperparameters);
void network_done(struct network *network);

/* The weighted mean loss on a batch, plus l2 / 2 times the squared weights, divided by the number
 * of rows. `gradient`, unless it is NULL, gets the derivative for each parameter. Tests compare the
 * two. */
double network_loss(const struct network *network, const struct training_set *batch, double l2,
                    float *gradient);

void network_train(struct network *network, const struct training_set *training_set,
                   const struct hyperparameters *hyperparameters);

Stored__Layer *network_layer(const struct network *network, size_t layer);

/* Applies a layer to many rows. Rows of `out` are `stride` apart, and get only the outputs. */
void layer_apply(const Stored__Layer *layer, const float *in, size_t rows, float *out,
                 size_t stride);
