/* Splits instances into folds for cross-validation, each logic by itself. All C properties are
 * split together, since one classifier can learn from all of them. */
#pragma once

#include "schedule/dataset.h"

enum split {
    SPLIT_RANDOM,
    SPLIT_GROUPED,  /* whole families go, largest first, into the fold that is then smallest */
    SPLIT_MIXED,    /* the same, but at random for a logic that has only one family */
    SPLIT_OWN,      /* the folds that came with the data */
    SPLIT_HELD_OUT, /* one fold: the test set */
    SPLIT_ROWS,     /* pairs of an input and a solver, evenly by their outcome */
    SPLIT_COUNT,
};

enum { NO_FOLD = -1 }; /* for what is always trained on */

const char *split_name(enum split split);

/* Returns the fold of each of those instances of the data set; under SPLIT_ROWS that of each
 * observation. `folds` is set where the data decides it. The caller frees the result. */
int *folds_assign(const struct dataset *dataset, const GPtrArray *instances, enum split split,
                  unsigned *folds, uint32_t seed);
