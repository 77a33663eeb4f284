#include "model/duel.h"

#include "model/resample.h"
#include "model/vector.h"

#include <math.h>

enum { LEAST_UNIFORM_AUDITS = 30 };

#define NEAR_LIMIT 0.85

static int by_planning(const void *one, const void *other)
{
    return compare_doubles(&((const struct bout *)one)->planning_s,
                           &((const struct bout *)other)->planning_s);
}

static int by_group(const void *one, const void *other)
{
    uint64_t a = ((const struct bout *)one)->group, b = ((const struct bout *)other)->group;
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

struct duel duel_judge(struct bout *bouts, size_t count, uint32_t seed)
{
    struct duel duel = {.instances = (double)count};
    if (!count)
        return duel;
    qsort(bouts, count, sizeof *bouts, by_planning);
    duel.planning_s = bouts[count / 2].planning_s;
    qsort(bouts, count, sizeof *bouts, by_group);

    g_autofree double *table = g_new0(double, 2 * count);
    size_t groups = 0;
    for (const struct bout *b = bouts; b < bouts + count; b++) {
        groups += b == bouts || b->group != b[-1].group;
        table[2 * groups - 2] += b->weight * cell_par2(b->rival, b->limit_s);
        table[2 * groups - 1] += b->weight * cell_par2(b->incumbent, b->limit_s);
        duel.par2 += b->weight * cell_par2(b->incumbent, b->limit_s);
        duel.rival_par2 += b->weight * cell_par2(b->rival, b->limit_s);
        duel.fixed_par2 += b->weight * cell_par2(b->fixed, b->limit_s);
        duel.unsolved += b->weight * !cell_solves(b->incumbent, b->limit_s);
        duel.rival_unsolved += b->weight * !cell_solves(b->rival, b->limit_s);
        duel.wrong += b->weight * (b->incumbent.state == CELL_WRONG);
        duel.rival_wrong += b->weight * (b->rival.state == CELL_WRONG);
    }
    struct interval gain = saving_interval(table, groups, 2, seed, 5);
    duel.groups = (double)groups;
    duel.gain_low = gain.low;
    duel.gain_high = gain.high;
    return duel;
}

/* A run that had to give way is taken to have been about to answer, which flatters the solver. */
static double alone_cost_s(struct cell cell, double limit_s)
{
    bool preempted = cell.state == CELL_CENSORED && cell.time_s < NEAR_LIMIT * limit_s;
    return preempted ? cell.time_s : cell_par2(cell, limit_s);
}

struct savings savings_estimate(const struct dataset *audits)
{
    size_t rows = audits->instances->len, width = 1 + audits->solvers->len, best;
    struct savings savings = {.audits = (uint32_t)rows};
    if (rows < LEAST_UNIFORM_AUDITS || width == 1)
        return savings;
    g_autofree double *table = g_new(double, rows *width);
    for (size_t row = 0; row < rows; row++) {
        const struct instance *audit = audits->instances->pdata[row];
        table[row * width] = cell_par2(audit->served, audit->limit_s) / audit->probability;
        for (size_t s = 1; s < width; s++)
            table[row * width + s] =
                alone_cost_s(audit->cells[s - 1], audit->limit_s) / audit->probability;
    }
    savings.saved = saving(table, rows, width, NULL, &best);
    savings.solver = dataset_solver_at(audits, best - 1).name;
    struct interval interval = saving_interval(table, rows, width, 0, 2.5);
    savings.low = interval.low;
    savings.high = interval.high;
    return savings;
}
