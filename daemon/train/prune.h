/* Picks a few configurations that complement each other, out of the many in a grid. */
#pragma once

#include "schedule/dataset.h"

enum fate {
    FATE_NEEDLESS, /* it adds nothing to those that are kept */
    FATE_KEPT,
    FATE_UNSOUND, /* it is not kept, and it is wrong where they are not */
};

/* Greedily keeps the configuration that lowers the virtual best's PAR-2 most and adds no wrong
 * answer, until there are `most` or none helps. `fates` has a place for each of `solvers`. */
void prune_solvers(const struct instance *const *rows, size_t row_count, const uint32_t *solvers,
                   size_t count, size_t most, enum fate *fates);
