/* Ranks the solvers for one query, by the rule of the selector's method. docs/reference/methods.md
 * describes the rules. */
#pragma once

#include "selector/selector.pb-c.h"

#include <stdbool.h>

struct ranking {
    double *costs; /* for each column; the lowest is best */
    int *classes;  /* for each column, what a classifier expects of it, or -1 */
};

/* What is known of a query. */
struct evidence {
    const float *features; /* in the selector's order, or NULL */
    const float *weights;  /* how like it each of the part's rows is */
    const float *view;     /* of the part's network, or NULL */
};

bool rule_reads_features(Stored__Rule rule);

/* The part whose predictors serve this one: itself, or the one over all logics. */
const Stored__Part *ranking_evaluate(const Stored__Selector *selector, const Stored__Part *part);

void ranking_make(const Stored__Selector *selector, const Stored__Part *part,
                  struct evidence evidence, struct ranking *ranking);
void ranking_done(struct ranking *ranking);

/* Fills `order` with the indices of `costs`, cheapest first. */
void costs_order(const double *costs, size_t count, size_t *order);

/* MedleySolver's slice: enough for 95% of the solver's successes, were its times exponential. */
double arm_slice_s(const Stored__Arm *arm, double limit_s);
