/* What solver.c, which reads a profile, needs from solver_grid.c. */
#pragma once

#include "config/solver.h"

extern const struct field grid_fields[];

/* Fills in the profile's grid_solvers; `memory` takes what they need. Returns false if there would
 * be more than GRID_MAX_SOLVERS. */
bool grid_expand(struct solver *solver, GPtrArray *memory);
