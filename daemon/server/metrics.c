#include "server/metrics.h"

#include <math.h>

const double metrics_bounds_s[METRICS_BUCKETS] = {0.001, 0.01, 0.1, 1, 10, 100, 1000, INFINITY};

void metrics_init(struct metrics *metrics)
{
    *metrics = (struct metrics){.wins = g_hash_table_new(NULL, NULL)};
}

void metrics_done(struct metrics *metrics)
{
    g_hash_table_unref(metrics->wins);
}

size_t metrics_wins_of(const struct metrics *metrics, const char *solver)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(metrics->wins, solver));
}

void metrics_count_check(struct metrics *metrics, const struct check_result *check)
{
    metrics->checks[check->verdict]++;
    metrics->cached += check->cached;
    metrics->sat_answers[check->checked] += check->verdict == VERDICT_SAT && !check->cached;
    metrics->check_s += check->wall_s;
    for (size_t i = 0; i < METRICS_BUCKETS; i++)
        metrics->buckets[i] += check->wall_s <= metrics_bounds_s[i];
    for (size_t i = 0; i < check->runs->len; i++)
        metrics->runs[g_array_index(check->runs, struct run, i).status]++;
    if (check->solver && !check->cached)
        g_hash_table_insert(metrics->wins, (char *)check->solver,
                            GSIZE_TO_POINTER(metrics_wins_of(metrics, check->solver) + 1));
}
