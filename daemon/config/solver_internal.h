/* What solver.c, which reads a profile, needs from solver_grid.c. */
#pragma once

#include "config/solver.h"

extern const struct field grid_fields[];

/* Fills in the solver's grid_configurations, allocating into `memory`. Returns false if the grid is
 * too large. */
bool grid_expand(struct solver *solver, GPtrArray *memory);
