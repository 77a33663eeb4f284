/* What a selector is asked to plan for. */
#pragma once

#include "selector/selector.pb-c.h"

/* A pruned solver gets no slice. */
enum { SELECTOR_UNKNOWN = -1, SELECTOR_PRUNED = -2 };

struct plan_request {
    const Stored__Part *part;
    const float *features; /* NULL if they could not be taken */
    const int *columns;    /* of the solvers to plan over, as selector_column gives them */
    size_t solvers;
    size_t lanes;
    double limit_s;
    int *classes;      /* optional: gets what a classifier expects of each solver, or -1 */
    const float *view; /* of selector_view, or NULL */
};
