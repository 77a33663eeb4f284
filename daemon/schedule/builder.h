/* Builds the plan with a low expected PAR-2 over a set of weighted scenarios. */
#pragma once

#include "schedule/plan.h"

/* Ways in which a query might turn out: in each, how long every solver takes. */
struct scenarios {
    size_t count;
    size_t solvers;
    const float *weights;
    const float *times_s; /* [solver * count + scenario]; infinite if it never decides */
};

/* Every lane's slices add up to `limit_s`. There are no more lanes than solvers. */
struct plan *schedule_build(const struct scenarios *scenarios, size_t lanes, double limit_s);
