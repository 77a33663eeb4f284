/* Bootstrap resampling, for confidence intervals. */
#pragma once

#include "base/compare.h"

#include <glib.h>

enum { RESAMPLES = 1000 };

/* Draws as many rows as the table has, with replacement, and sums each column. If `random` is NULL,
 * each row is taken once. The caller frees the result. */
static inline double *resample_sums(const double *table, size_t rows, size_t width, GRand *random)
{
    double *sums = g_new0(double, width);
    for (size_t i = 0; i < rows; i++) {
        size_t row = random ? (size_t)g_rand_int_range(random, 0, (gint32)rows) : i;
        for (size_t c = 0; c < width; c++)
            sums[c] += table[row * width + c];
    }
    return sums;
}

struct interval {
    double low, high;
};

/* Sorts the values, and leaves out that percentage at each end. There must be at least one. */
static inline struct interval resample_interval(double *values, size_t count, double percent)
{
    size_t outside = (size_t)((double)count * percent / 100);
    qsort(values, count, sizeof *values, compare_doubles);
    return (struct interval){values[outside], values[count - 1 - outside]};
}
