/* Scores the selector on instances that it was not trained on, beside the usual baselines. */
#pragma once

#include "base/error.h"
#include "model/dataset.h"
#include "train/progress.h"

enum contender {
    CONTENDER_SINGLE_BEST,    /* for each logic, the solver that did best in training */
    CONTENDER_FIXED_SCHEDULE, /* for each logic, one schedule fitted without features */
    CONTENDER_SCHEDULE,
    CONTENDER_VIRTUAL_BEST,
    CONTENDER_COUNT,
};

extern const char *const contender_names[CONTENDER_COUNT];

enum split { SPLIT_RANDOM, SPLIT_GROUPED, SPLIT_HELD_OUT };

struct evaluation {
    enum split split;
    unsigned folds;
    unsigned cores;
    double limit_s; /* lowers the recorded limits, unless it is 0 */
    uint32_t seed;
};

struct score {
    double par2; /* the sum over the instances */
    unsigned instances, solved, wrong;
    int points;               /* as SV-COMP gives them for C */
    double gap_closed;        /* 0 for the single best, 1 for the virtual best */
    double median_overhead_s; /* features and plan, which par2 includes */
};

/* Only complete instances are scored: a race does not tell what its losers would have done. */
int evaluate(const struct dataset *dataset, const struct evaluation *how, struct progress *progress,
             struct score scores[CONTENDER_COUNT], struct error *error);
