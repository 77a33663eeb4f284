/* The common entry point of all learners. It standardises the inputs, weighs the classes and
 * calibrates the outputs. */
#pragma once

#include "train/learners/training_set.h"

enum learner {
    LEARNER_NONE,
    LEARNER_TREE,
    LEARNER_FOREST,
    LEARNER_BOOST,
    LEARNER_NEIGHBOURS,
    LEARNER_SVM,
    LEARNER_NETWORK,
    LEARNER_BROAD,
    LEARNER_HYBRID, /* Broad Learning on what a network's last hidden layer gives */
};

/* The training set has at least one row, and its weights may be NULL. The same seed gives the same
 * predictor, on any number of threads. */
Stored__Predictor *learner_fit(enum learner learner, const struct training_set *training_set,
                               const struct hyperparameters *hyperparameters);

/* Adds rows to a predictor of Broad Learning. */
void learner_extend(Stored__Predictor *predictor, const struct training_set *training_set,
                    double fraction);

/* A predictor that has yet to be given what it has learned. Its outputs stand for 0, 1, 2 ... */
Stored__Predictor *predictor_new(size_t inputs, size_t classes);

/* Sets the predictor's shifts and scales from the training set's values. */
void predictor_standardise(Stored__Predictor *predictor, const struct training_set *training_set);

/* Those values, shifted and scaled. To be freed. */
float *predictor_standard_values(const Stored__Predictor *predictor,
                                 const struct training_set *training_set);

static inline void predictor_free(Stored__Predictor *predictor)
{
    stored__predictor__free_unpacked(predictor, NULL);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stored__Predictor, predictor_free)
