/* Which solvers a request considers. */
#pragma once

#include "server/request.h"

struct portfolio_wish {
    const char *pattern; /* of names; empty for all that are in no grid */
    unsigned sample;     /* so many of each grid's solvers too, or of those that match */
    uint32_t seed;
};

/* Sets the request's roster. Without a pattern, the grid solvers that its model has kept are in it
 * too. Refuses the request and returns false if the pattern matches no solver. */
bool portfolio_make(struct request *request, struct portfolio_wish wish);
