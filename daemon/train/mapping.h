/* Lets imported results stand for installed solvers, as `vselctl train --map` asks. */
#pragma once

#include "base/error.h"
#include "schedule/dataset.h"

/* Each mapping is "IMPORTED=NAME VERSION". The solvers that none names are dropped, and so are the
 * instances that only those ran on. The data set is then no longer marked as imported. */
int mapping_apply(struct dataset *dataset, char *const *mappings, size_t count,
                  struct error *error);
