#include "schedule/ab_test.h"

#include "base/compare.h"
#include "base/savings.h"
#include "schedule/resample.h"

#include <math.h>

#define NEAR_LIMIT 0.85

static int by_planning(const void *one, const void *other)
{
    return compare_doubles(&((const struct paired_sample *)one)->planning_s,
                           &((const struct paired_sample *)other)->planning_s);
}

static int by_group(const void *one, const void *other)
{
    uint64_t a = ((const struct paired_sample *)one)->group,
             b = ((const struct paired_sample *)other)->group;
    return (a > b) - (a < b);
}

/* A table has a row of `width` costs for each unit. This is what the first column saves against the
 * least of the others, in the rows as they are or, with `random`, in a resample of them. */
static double saving(const double *table, size_t rows, size_t width, GRand *random, size_t *least)
{
    g_autofree double *sums = resample_sums(table, rows, width, random);
    *least = 1;
    for (size_t c = 2; c < width; c++)
        *least = sums[c] < sums[*least] ? c : *least;
    return sums[*least] > 0 ? 1 - sums[0] / sums[*least] : 0;
}

static struct interval saving_interval(const double *table, size_t rows, size_t width,
                                       uint32_t seed, double percent)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    double savings[RESAMPLES];
    for (size_t i = 0; i < RESAMPLES; i++)
        savings[i] = saving(table, rows, width, random, &(size_t){0});
    return resample_interval(savings, RESAMPLES, percent);
}

struct ab_test ab_test_evaluate(struct paired_sample *samples, size_t count, uint32_t seed)
{
    struct ab_test ab_test = {.instances = (double)count};
    if (!count)
        return ab_test;
    qsort(samples, count, sizeof *samples, by_planning);
    ab_test.planning_s = samples[count / 2].planning_s;
    qsort(samples, count, sizeof *samples, by_group);

    g_autofree double *table = g_new0(double, 2 * count);
    size_t groups = 0;
    for (const struct paired_sample *b = samples; b < samples + count; b++) {
        groups += b == samples || b->group != b[-1].group;
        table[2 * groups - 2] += b->weight * observation_par2(b->rival, b->limit_s);
        table[2 * groups - 1] += b->weight * observation_par2(b->incumbent, b->limit_s);
        ab_test.par2 += b->weight * observation_par2(b->incumbent, b->limit_s);
        ab_test.rival_par2 += b->weight * observation_par2(b->rival, b->limit_s);
        ab_test.fixed_par2 += b->weight * observation_par2(b->fixed, b->limit_s);
        ab_test.unsolved += b->weight * !observation_solves(b->incumbent, b->limit_s);
        ab_test.rival_unsolved += b->weight * !observation_solves(b->rival, b->limit_s);
        ab_test.wrong += b->weight * (b->incumbent.state == OBSERVATION_WRONG);
        ab_test.rival_wrong += b->weight * (b->rival.state == OBSERVATION_WRONG);
    }
    struct interval gain = saving_interval(table, groups, 2, seed, 5);
    ab_test.groups = (double)groups;
    ab_test.gain_low = gain.low;
    ab_test.gain_high = gain.high;
    return ab_test;
}

/* A run that had to give way is taken to have been about to answer, which flatters the solver. */
static double alone_cost_s(struct observation observation, double limit_s)
{
    bool preempted =
        observation.state == OBSERVATION_CENSORED && observation.time_s < NEAR_LIMIT * limit_s;
    return preempted ? observation.time_s : observation_par2(observation, limit_s);
}

struct savings savings_estimate(const struct dataset *audits)
{
    size_t rows = audits->instances->len, width = 1 + audits->solvers->len, best;
    struct savings savings = {.audits = (uint32_t)rows};
    if (rows < SAVINGS_MIN_AUDITS || width == 1)
        return savings;
    g_autofree double *table = g_new(double, rows *width);
    for (size_t row = 0; row < rows; row++) {
        const struct instance *audit = audits->instances->pdata[row];
        table[row * width] = observation_par2(audit->served, audit->limit_s) / audit->probability;
        for (size_t s = 1; s < width; s++)
            table[row * width + s] =
                alone_cost_s(audit->observations[s - 1], audit->limit_s) / audit->probability;
    }
    savings.saved = saving(table, rows, width, NULL, &best);
    savings.solver = dataset_solver_at(audits, best - 1).name;
    struct interval interval = saving_interval(table, rows, width, 0, 2.5);
    savings.low = interval.low;
    savings.high = interval.high;
    return savings;
}
