/* Support vector machines with a radial kernel, each class against the rest. */
#pragma once

#include "train/learners/training_set.h"

/* `scores` gets the machines' outputs on the training set's own rows, row after row. */
Stored__Kernel *svm_fit(const struct training_set *training_set,
                        const struct hyperparameters *hyperparameters, float *scores);
