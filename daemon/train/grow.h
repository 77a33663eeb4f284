/* Grows the trees of a selector's part: a multi-output regression forest with random cuts, after
 * Geurts, Ernst and Wehenkel, "Extremely Randomized Trees" (2006). */
#pragma once

#include "selector/selector.pb-c.h"

#include <glib.h>

struct samples {
    size_t rows, features, outputs;
    const float *inputs;  /* [feature * rows + row] */
    const float *targets; /* [row * outputs + output] */
    size_t trees;         /* to grow */
};

/* Sets the part's roots, nodes and leaves. */
void grow_forest(const struct samples *samples, uint32_t seed, double fraction, Stored__Part *part);
