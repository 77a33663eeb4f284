/* Broad Learning, as in Cao's paper: random layers that are never trained, and a ridge regression
 * from both to one-hot targets. */
#pragma once

#include "train/learners/training_set.h"

/* Adds three layers after any that the predictor has, and fits them to the training set. */
void broad_fit(Stored__Predictor *predictor, const struct training_set *training_set,
               const struct hyperparameters *hyperparameters);

/* The result is as if these rows had been in the first training set. Their values are
 * standardised. */
void broad_extend(Stored__Predictor *predictor, const struct training_set *training_set,
                  double fraction);

/* What the first `layers` layers make of some rows. To be freed. */
float *layers_apply(const Stored__Predictor *predictor, size_t layers, const float *values,
                    size_t rows);
