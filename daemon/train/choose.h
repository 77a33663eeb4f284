/* Chooses the method to train when the user names none. */
#pragma once

#include "train/evaluate.h"

enum { CANDIDATE_COUNT = 5 };

struct choice {
    struct method methods[CANDIDATE_COUNT]; /* the single best, then from simplest on */
    size_t chosen;
    bool compared; /* unless there were too few complete instances */
    struct comparison comparison;
};

/* Chooses the simplest candidate within one standard error of the best. `how` needs no methods. */
void choose_method(const struct dataset *dataset, struct evaluation how, struct choice *out);
void choice_done(struct choice *choice);
