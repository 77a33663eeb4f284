/* What solver.c, which reads a profile, shares with solver_grid.c and solver_search.c. */
#pragma once

#include "config/solver.h"

extern const struct field grid_fields[];

/* Fills in the solver's grid_configurations, allocating into `memory`. Returns false if the grid is
 * too large. */
bool grid_expand(struct solver *solver, GPtrArray *memory);

/* Fills in what follows from its solver. */
void configuration_link(struct configuration *configuration, const struct solver *solver);

/* Takes over `words`, and leaves their array to `memory`. */
struct texts texts_keep(GPtrArray *words, GPtrArray *memory);

/* Fails on a mistake in the profile. Call search_space_done even then. */
int search_space_init(struct solver *solver, struct error *error);
void search_space_done(struct search_space *space);
