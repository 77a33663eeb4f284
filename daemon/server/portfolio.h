/* Chooses a request's portfolio: the configurations that it considers at all. */
#pragma once

#include "server/request.h"

struct portfolio_wish {
    const char *pattern; /* of names; empty for all that are in no grid */
    unsigned sample;     /* also take this many from each grid, or from those that match */
    uint32_t seed;
};

/* Sets the request's portfolio. Without a pattern, it includes the grid configurations that the
 * request's selector has kept. If the pattern matches nothing, refuses the request and returns
 * false. */
bool portfolio_make(struct request *request, struct portfolio_wish wish);
