#include "train/score.h"

#include "base/compare.h"
#include "schedule/resample.h"
#include "selector/vector.h"

#include <math.h>

static double gap_closed(double single, double ours, double virtual)
{
    return single > virtual ? (single - ours) / (single - virtual) : 0;
}

static void sum_up(const struct comparison *c, const struct trial *trial, struct score *score)
{
    const struct result *best = c->trials[c->how.method_count].results;
    size_t count = c->tested->len;
    g_autofree double *overheads_s = g_new0(double, count + 1);
    double solvable = 0;
    for (size_t i = 0; i < count; i++) {
        const struct instance *instance = c->tested->pdata[i];
        struct result result = trial->results[i];
        bool holds = instance->verdict == VERDICT_TRUE;
        score->par2 += result_cost(result, instance, 2);
        score->par10 += result_cost(result, instance, 10);
        score->bare_par2 +=
            result.overhead_s > 0 ? result.bare_par2 : result_cost(result, instance, 2);
        score->solved += result.solved;
        score->wrong += result.wrong;
        if (c->dataset->kind == KIND_C)
            score->points += result.solved * (holds ? 2.0 : 1) - result.wrong * (holds ? 16.0 : 32);
        score->optimal_rate += result.optimal * best[i].solved;
        solvable += best[i].solved;
        overheads_s[i] = result.overhead_s;
    }
    qsort(overheads_s, count, sizeof *overheads_s, compare_doubles);
    score->median_overhead_s = overheads_s[count / 2];
    score->optimal_rate /= fmax(solvable, 1);
    score->method = trial->method ? trial->method->name : METHOD_VIRTUAL_BEST;
    score->quality = confusion_quality(&trial->confusion);
}

/* What is resampled: families where they were left out whole, or else instances. Returns each one's
 * PAR-2 under each trial. */
static GArray *unit_costs(const struct comparison *c)
{
    size_t trials = c->how.method_count + 1;
    GArray *costs = g_array_new(FALSE, TRUE, sizeof(double));
    g_autoptr(GHashTable) ends = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < c->tested->len; i++) {
        struct instance *instance = c->tested->pdata[i];
        void *key = c->how.split == SPLIT_GROUPED ? (void *)instance->family : instance;
        if (!g_hash_table_contains(ends, key)) {
            g_array_set_size(costs, costs->len + (guint)trials);
            g_hash_table_insert(ends, key, GUINT_TO_POINTER(costs->len));
        }
        size_t start = GPOINTER_TO_UINT(g_hash_table_lookup(ends, key)) - trials;
        for (size_t m = 0; m < trials; m++)
            g_array_index(costs, double, start + m) +=
                result_cost(c->trials[m].results[i], instance, 2);
    }
    return costs;
}

static void bootstrap(const struct comparison *c, struct score *scores)
{
    size_t trials = c->how.method_count + 1;
    g_autoptr(GArray) costs = unit_costs(c);
    g_autoptr(GRand) random = g_rand_new_with_seed(c->how.seed);
    g_autofree double *gaps = g_new0(double, trials *RESAMPLES);
    size_t units = costs->len / trials, kept = 0;
    for (size_t round = 0; round < RESAMPLES; round++) {
        g_autofree double *sums =
            resample_sums((const double *)(void *)costs->data, units, trials, random);
        for (size_t m = 0; m < trials; m++)
            gaps[m * RESAMPLES + kept] = gap_closed(sums[0], sums[m], sums[trials - 1]);
        kept += sums[0] > sums[trials - 1];
    }
    for (size_t m = 0; m < trials; m++) {
        struct interval gap = kept ? resample_interval(gaps + m * RESAMPLES, kept, 2.5)
                                   : (struct interval){scores[m].gap_closed, scores[m].gap_closed};
        scores[m].gap_low = gap.low;
        scores[m].gap_high = gap.high;
    }
}

static double cost_of(const struct comparison *c, size_t trial, size_t index)
{
    const struct instance *instance = c->tested->pdata[index];
    struct result result = c->trials[trial].results[index];
    return result_cost(result, instance, 2) + 2.0 * WRONG_COST * result.wrong * instance->limit_s;
}

/* Returns how much more the trial costs than the other, and the standard error of that. */
static double lag_behind(const struct comparison *c, size_t trial, size_t other, double *error)
{
    double sum = 0, squares = 0, count = c->tested->len;
    for (size_t i = 0; i < c->tested->len; i++) {
        double difference = cost_of(c, trial, i) - cost_of(c, other, i);
        sum += difference;
        squares += difference * difference;
    }
    *error = sqrt(fmax(squares - sum * sum / fmax(count, 1), 0) * count / fmax(count - 1, 1));
    return sum;
}

static void measure_lags(const struct comparison *c, struct score *scores)
{
    size_t best = c->how.method_count > 1;
    for (size_t m = best; m < c->how.method_count; m++)
        best = lag_behind(c, m, best, &(double){0}) < 0 ? m : best;
    for (size_t m = 0; m < c->how.method_count; m++)
        scores[m].lag = lag_behind(c, m, best, &scores[m].standard_error);
}

struct score *scores_make(const struct comparison *comparison)
{
    size_t last = comparison->how.method_count;
    struct score *scores = g_new0(struct score, last + 1);
    for (size_t m = 0; m <= last; m++)
        sum_up(comparison, &comparison->trials[m], &scores[m]);
    for (size_t m = 1; m <= last; m++) {
        scores[m].gap_closed = gap_closed(scores->par2, scores[m].par2, scores[last].par2);
        scores[m].bare_gap_closed =
            gap_closed(scores->par2, scores[m].bare_par2, scores[last].par2);
        scores[m].par10_gap_closed = gap_closed(scores->par10, scores[m].par10, scores[last].par10);
    }
    scores[last].gap_closed = scores[last].par10_gap_closed = scores[last].bare_gap_closed = 1;
    measure_lags(comparison, scores);
    bootstrap(comparison, scores);
    return scores;
}
