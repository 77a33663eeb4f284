/* Counters since the daemon's start, for `vselctl metrics`. They name no user or input, so every
 * user may see them. Loop thread only. */
#pragma once

#include "base/outcome.h"
#include "frame.h"

enum { METRICS_BUCKETS = 8 };

extern const double metrics_bounds_s[METRICS_BUCKETS];

struct metrics {
    uint64_t requests[VSEL__DONE__CODE__FORBIDDEN + 1];
    uint64_t checks[VERDICT_COUNT], cached;
    uint64_t sat_answers[CHECKED_COUNT]; /* not from the cache */
    uint64_t runs[RUN_STATUS_COUNT];
    uint64_t buckets[METRICS_BUCKETS]; /* checks that took at most each bound */
    double check_s;
    GHashTable *wins; /* from interned names to counts */
};

void metrics_init(struct metrics *metrics);
void metrics_done(struct metrics *metrics);
size_t metrics_wins_of(const struct metrics *metrics, const char *solver);
void metrics_count_check(struct metrics *metrics, const struct check_result *check);
