#include "train/prune.h"

#include <math.h>

/* Of the PAR-2 that is left. Each further solver may have a fault that training has not met. */
#define LEAST_GAIN 0.002

/* What the solvers kept so far make of one row. */
struct standing {
    double best_s;
    bool wrong;
};

struct pruning {
    const struct instance *const *rows;
    size_t row_count;
    struct standing *active;
};

static bool errs_alone(const struct pruning *p, size_t row, uint32_t solver)
{
    return p->rows[row]->observations[solver].state == OBSERVATION_WRONG && !p->active[row].wrong;
}

/* The best solver may have been wrong, since all may have been. No other may add to that. */
static double gain_of(const struct pruning *p, uint32_t solver, bool is_first)
{
    double gain = 0;
    for (size_t row = 0; row < p->row_count; row++) {
        double limit_s = p->rows[row]->limit_s;
        gain += fmax(p->active[row].best_s -
                         observation_par2(p->rows[row]->observations[solver], limit_s),
                     0);
        if (errs_alone(p, row, solver))
            gain -= is_first ? WRONG_COST * 2 * limit_s : INFINITY;
    }
    return gain;
}

static void keep(struct pruning *p, uint32_t solver)
{
    for (size_t row = 0; row < p->row_count; row++) {
        struct standing *active = &p->active[row];
        struct observation observation = p->rows[row]->observations[solver];
        active->best_s = fmin(active->best_s, observation_par2(observation, p->rows[row]->limit_s));
        active->wrong |= observation.state == OBSERVATION_WRONG;
    }
}

void prune_solvers(const struct instance *const *rows, size_t row_count, const uint32_t *solvers,
                   size_t count, size_t most, enum fate *fates)
{
    g_autofree struct standing *active = g_new0(struct standing, row_count);
    struct pruning p = {rows, row_count, active};
    for (size_t row = 0; row < row_count; row++)
        active[row].best_s = 2 * rows[row]->limit_s;
    for (size_t c = 0; c < count; c++)
        fates[c] = FATE_NEEDLESS;

    for (size_t taken = 0; taken < most; taken++) {
        size_t pick = count;
        double largest = taken ? 0 : -INFINITY;
        for (size_t row = 0; row < row_count; row++)
            largest += LEAST_GAIN * active[row].best_s;
        for (size_t c = 0; c < count; c++) {
            double gain = fates[c] == FATE_KEPT ? -INFINITY : gain_of(&p, solvers[c], !taken);
            pick = gain > largest ? c : pick;
            largest = fmax(gain, largest);
        }
        if (pick == count)
            break;
        fates[pick] = FATE_KEPT;
        keep(&p, solvers[pick]);
    }
    for (size_t c = 0; c < count; c++)
        for (size_t row = 0; row < row_count; row++)
            fates[c] = errs_alone(&p, row, solvers[c]) ? FATE_UNSOUND : fates[c];
}
