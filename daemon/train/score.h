/* The figures of a comparison. docs/reference/training.md defines them. */
#pragma once

#include "train/evaluate.h"

struct score {
    const char *method;
    double par2, par10, bare_par2; /* sums over the instances */
    double solved, wrong;
    double points; /* as SV-COMP gives them for C */
    double gap_closed, gap_low, gap_high;
    double par10_gap_closed, bare_gap_closed;
    double lag,
        standard_error; /* behind the best method but the first, with wrong answers charged */
    double optimal_rate;
    double median_overhead_s;
    struct quality quality;
};

/* One for each trial, to be freed. */
struct score *scores_make(const struct comparison *comparison);
