#include "train/prune.h"

#include <math.h>

static double gain_of(const struct instance *const *rows, size_t row_count, const double *best_s,
                      uint32_t solver)
{
    double gain = 0;
    for (size_t row = 0; row < row_count; row++)
        gain += fmax(best_s[row] - cell_par2(rows[row]->cells[solver], rows[row]->limit_s), 0);
    return gain;
}

void prune_solvers(const struct instance *const *rows, size_t row_count, const uint32_t *solvers,
                   size_t count, size_t most, bool *kept)
{
    g_autofree double *best_s = g_new(double, row_count);
    for (size_t row = 0; row < row_count; row++)
        best_s[row] = 2 * rows[row]->limit_s;
    for (size_t taken = 0; taken < most; taken++) {
        size_t pick = count;
        double largest = taken ? 0 : -INFINITY;
        for (size_t c = 0; c < count; c++) {
            double gain = kept[c] ? -INFINITY : gain_of(rows, row_count, best_s, solvers[c]);
            pick = gain > largest ? c : pick;
            largest = fmax(gain, largest);
        }
        if (pick == count)
            return;
        kept[pick] = true;
        for (size_t row = 0; row < row_count; row++)
            best_s[row] =
                fmin(best_s[row], cell_par2(rows[row]->cells[solvers[pick]], rows[row]->limit_s));
    }
}
