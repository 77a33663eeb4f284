/* Chooses a request's portfolio: the configurations that it considers at all. Any thread. */
#pragma once

#include "selector/selector.h"
#include "trust/eligibility.h"

struct portfolio_wish {
    const char *pattern; /* of names; empty for the usual ones */
    unsigned sample;     /* also take this many from each grid, or from those that match */
    uint32_t seed;
};

/* Grid configurations and tuned ones are usual only if the selector, which may be NULL, or the
 * shipped one has kept them. The selector must outlive the portfolio. */
struct portfolio portfolio_make(const struct config *config, enum kind kind,
                                const struct selector *selector, struct portfolio_wish wish);

/* Appends the tuned configurations that serve with that selector. */
void portfolio_add_tuned(const struct config *config, enum kind kind,
                         const struct selector *selector, GPtrArray *configurations);

/* NULL if there is none, or the settings turn it off. */
const struct selector *portfolio_shipped_selector(const struct config *config, enum kind kind);
