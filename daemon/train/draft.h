/* One part of a selector while it is being fitted. Several files each add their piece to the
 * draft. */
#pragma once

#include "schedule/dataset.h"
#include "train/method.h"

struct draft {
    const struct dataset *dataset;
    const struct method *method;
    uint32_t seed;
    const Stored__Selector *selector; /* its solvers and first features are the data set's */
    Stored__Part *part;
    const struct instance **rows; /* in random order */
    size_t row_count;
    const char *checkpoints;
};

static inline double draft_par2(const struct draft *draft, size_t row, size_t column)
{
    return observation_par2(draft->rows[row]->observations[draft->part->solvers[column]],
                            draft->part->limit_s);
}

/* The part has its columns when these are called. */
void draft_add_likeness(const struct draft *draft, double fraction);
void draft_add_classifier(const struct draft *draft, double fraction);
void draft_add_hardness(const struct draft *draft, double fraction);
void draft_add_pairwise(const struct draft *draft, double fraction);
void draft_add_medley(const struct draft *draft, double fraction);
void draft_add_sibyl(const struct draft *draft, double fraction);

/* Names the network's pooled numbers, as further features of the selector. */
void selector_add_pooled_features(Stored__Selector *selector, const struct method *method);

/* The features that the method reads, and for a classifier the solvers' codes. */
Stored__Encoding *draft_encoding(const struct draft *draft,
                                 const struct hyperparameters *hyperparameters);

/* Gives the part an encoding without solver codes, and fills the training set with the encoded
 * rows. Returns their values, which the caller frees. */
float *draft_encode_rows(const struct draft *draft, const struct hyperparameters *hyperparameters,
                         struct training_set *training_set);
