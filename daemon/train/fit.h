/* Trains a selector by any method. docs/reference/training.md and docs/reference/methods.md
 * describe them. */
#pragma once

#include "schedule/dataset.h"
#include "train/method.h"

struct fitting {
    const struct dataset *dataset;
    const struct method *method;
    uint32_t seed;
    bool explains; /* whatever its method, the selector can tell which rows are like a query */
    const char *checkpoints; /* a folder for those of long training, or NULL */
    double fraction;         /* of the progress bar */
};

/* Fits to `instances`, at least one, out of the data set. The same seed gives the same selector.
 * Free the result as an unpacked message. */
Stored__Selector *fit_selector(const struct fitting *how, const GPtrArray *instances);

/* Adds new instances to a Broad Learning selector, if it knows their logics and solvers. Returns
 * how many were added. Fails if there are none, or if the selector is of another method. */
int fit_more(Stored__Selector *selector, const struct dataset *dataset, struct error *error);
