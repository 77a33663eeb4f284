/* All that decides which solver runs when in one round of a race. As in schedule/plan.h, a solver
 * is an index into the round's candidates.
 *
 * A racing plan is an opening, followed by lanes. Most checks are over during the opening, so the
 * lanes are worked out only when it ends. An exhaustive plan runs each solver to its own limit. */
#pragma once

#include "schedule/plan.h"

#define NO_SOLVER SIZE_MAX

/* Both times are of the presolver's own running time. */
struct opening {
    size_t presolver; /* or NO_SOLVER */
    double alone_s;   /* until then it runs alone */
    double lead_s;    /* until then it keeps a core, whatever the lanes say */
};

enum plan_kind { PLAN_RACING, PLAN_EXHAUSTIVE };

struct race_plan {
    enum plan_kind kind;
    struct opening opening;
    /* Of struct plan, with rising numbers of lanes from one. The widest that fits the cores of the
     * moment is followed. NULL until they have been worked out. */
    GPtrArray *by_width;
};

/* Where a round stands. Each array has one item for each solver. */
struct race_progress {
    size_t solvers, cores;
    const double *used_s;
    const double *limits_s; /* only an exhaustive plan reads these */
    const bool *alive;      /* it can run now, and could still help */
    const bool *warm;       /* its process has learned from earlier checks */
};

struct race_step {
    size_t assignments;
    size_t useful_cores; /* how many the plan could use now; 0 if no solver is alive */
    bool needs_lanes;    /* the opening is over */
};

/* Writes who runs now to `out`, which has room for every solver. */
struct race_step race_plan_assign(const struct race_plan *plan,
                                  const struct race_progress *progress, struct assignment *out);
