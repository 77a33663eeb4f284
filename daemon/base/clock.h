/* Monotonic time, and limits on it. */
#pragma once

#include <time.h>

/* The tighter of two limits. A limit of 0 means no limit. */
static inline double limit_least(double one_s, double other_s)
{
    return other_s <= 0 || (one_s > 0 && one_s < other_s) ? one_s : other_s;
}

static inline double clock_read_s(clockid_t which)
{
    struct timespec now;
    clock_gettime(which, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double clock_now_s(void)
{
    return clock_read_s(CLOCK_MONOTONIC);
}
