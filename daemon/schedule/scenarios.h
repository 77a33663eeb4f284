/* The possible outcomes of a query, which schedule/builder.h builds a plan for. */
#pragma once

#include <stddef.h>

/* Ways in which a query might turn out: in each, how long every solver takes. */
struct scenarios {
    size_t count;
    size_t solvers;
    const float *weights;
    const float *times_s; /* [solver * count + scenario]; infinite if it never decides */
};
