/* The natural loops of a function, sorted by the patterns of Pani, Veith and Zuleger, "Loop
 * Patterns in C Programs" (2015). */
#pragma once

#include "c/extract/flow.h"
#include "c/extract/roles.h"

/* Adds the number of loops of each pattern to `counts`, which is indexed by feature, and gives
 * variables the roles that they have in loops. */
void loops_count(const struct tree *tree, const struct flow *flow, struct roles *roles,
                 double *counts);
