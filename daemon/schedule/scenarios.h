/* The possible outcomes of a query, which schedule/builder.h builds a plan for. */
#pragma once

#include <stddef.h>

/* Each scenario is one way in which the query might turn out, with a time for every solver. */
struct scenarios {
    size_t count;
    size_t solvers;
    const float *weights;
    const float *times_s; /* [solver * count + scenario]; infinite if it never decides */
};

/* A solver runs until it has had `until_s` in all. By then it has waited for `waited_s`. */
struct stint {
    size_t solver;
    float waited_s, until_s;
};

/* Below, `cost_s` holds each scenario's PAR-2 under the stints so far. */

void scenarios_leave_unsolved(const struct scenarios *scenarios, float limit_s, float *cost_s);
void scenarios_apply(const struct scenarios *scenarios, struct stint stint, float *cost_s);

/* The weighted sum, and how much the stint would lower it. */
float scenarios_cost(const struct scenarios *scenarios, const float *cost_s);
float scenarios_gain(const struct scenarios *scenarios, struct stint stint, const float *cost_s);

/* Lists the `wanted` solvers that add most to each other, in rising order of their indices. The
 * first `lanes` of them are judged by the whole limit, and the others by half. Each solver also
 * has the weight in `own_weights` of scenarios that only it decides. */
void scenarios_shortlist(const struct scenarios *scenarios, const float *own_weights, size_t lanes,
                         float limit_s, size_t *solvers, size_t wanted);
