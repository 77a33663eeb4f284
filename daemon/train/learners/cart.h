/* One tree with the best cuts, after Breiman, Friedman, Olshen and Stone (1984): by Gini's impurity
 * for classes, and by squared error for a regression. */
#pragma once

#include "train/learners/tree_builder.h"

/* Each input's values as ranks, which sort quickly. Many trees can share them. */
struct ranks {
    size_t rows, inputs;
    uint32_t *ranks;  /* [input * rows + row] */
    float *values;    /* [input * rows + rank] */
    uint32_t *counts; /* of each input's different values */
};

void ranks_init(struct ranks *ranks, const struct training_set *training_set);
void ranks_done(struct ranks *ranks);

struct cart {
    const struct ranks *ranks;
    const struct training_set *training_set; /* rows of weight 0 are left out */
    size_t depth;                            /* 0 for no limit */
    size_t leaf;                             /* the fewest rows in one */
    size_t tries;                            /* the inputs that each cut looks at */
    GRand *random;
    double *gains; /* optional: for each input, the impurity that its cuts remove is added */
};

void cart_grow(const struct cart *cart, struct tree_builder *out);
