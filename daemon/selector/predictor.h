/* Makes predictions with a trained network, trees, a kernel machine or nearest neighbours. */
#pragma once

#include "selector/selector.pb-c.h"

#include <stdbool.h>

enum { PREDICTOR_MAX_WIDTH = 1 << 14 }; /* of its inputs, its outputs, and any layer */

static inline size_t predictor_outputs(const Stored__Predictor *predictor)
{
    return predictor->n_classes ? predictor->n_classes : 1;
}

/* Its outputs, with the inputs that it passes on. */
size_t layer_width(const Stored__Layer *layer);

/* Its outputs for one row, before any calibration. */
void predictor_score(const Stored__Predictor *predictor, const float *row, float *scores);

/* Returns the class with the highest score. `chances` gets the probability of each of `classes`. */
uint32_t predictor_classify(const Stored__Predictor *predictor, const float *row, float *chances,
                            size_t classes);

/* Whether it is safe to use on that many inputs. With no classes, it must be a regression. */
bool predictor_is_valid(const Stored__Predictor *predictor, size_t inputs, size_t classes);
