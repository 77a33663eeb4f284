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
