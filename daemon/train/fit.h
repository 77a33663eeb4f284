/* Trains a model by any method. docs/learning.md and docs/methods.md describe them. */
#pragma once

#include "schedule/dataset.h"
#include "train/method.h"

struct fitting {
    const struct dataset *dataset;
    const struct method *method;
    uint32_t seed;
    bool explains; /* whatever its method, the model can tell which rows are like a query */
    const char *checkpoints; /* a folder for those of long training, or NULL */
    double fraction;         /* of the progress bar */
};

/* Fits to `instances`, at least one, out of the data set. The same seed gives the same model. Free
 * the result as an unpacked message. */
Stored__Selector *fit_selector(const struct fitting *how, const GPtrArray *instances);

/* Adds to a model of Broad Learning the instances that it has not seen, as far as it knows their
 * logics and solvers. Returns how many, or fails if it is of another method or there are none. */
int fit_more(Stored__Selector *selector, const struct dataset *dataset, struct error *error);
