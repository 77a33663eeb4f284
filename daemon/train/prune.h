/* Picks the few solvers that complement each other, out of a grid's many. */
#pragma once

#include "model/dataset.h"

/* Greedy: again and again, keeps the solver that lowers the virtual best's PAR-2 most, until there
 * are `most` or no solver lowers it. `kept` has a place for each of `solvers`, and comes zeroed. */
void prune_solvers(const struct instance *const *rows, size_t row_count, const uint32_t *solvers,
                   size_t count, size_t most, bool *kept);
