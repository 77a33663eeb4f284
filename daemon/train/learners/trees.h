/* Learners made of CART trees. `ranks` are those of the training set's values. */
#pragma once

#include "train/learners/cart.h"

/* One tree on all the rows and inputs. */
Stored__Trees *trees_single(const struct ranks *ranks, const struct training_set *training_set,
                            const struct hyperparameters *hyperparameters);

/* Breiman's random forest. `gains` is optional, and as in struct cart. */
Stored__Trees *trees_forest(const struct ranks *ranks, const struct training_set *training_set,
                            const struct hyperparameters *hyperparameters, double *gains);

/* A regression by Drucker's AdaBoost.R2 (1997), with a linear loss. */
Stored__Trees *trees_boost(const struct ranks *ranks, const struct training_set *training_set,
                           const struct hyperparameters *hyperparameters);
