/* Puts a round's plan on several machines. Place 0 is this one, and each other place is one
 * borrowed core. A solver that has a process can go on only where that is.
 *
 * Where it can, the round follows the plan for all its cores together, as one larger machine would.
 * Otherwise each place follows the plan for its own cores, with the solvers that it can have. */
#pragma once

#include "schedule/race_plan.h"

#define NO_PLACE SIZE_MAX

struct whereabouts {
    size_t place;       /* of its process, or NO_PLACE */
    uint32_t may_start; /* a bit for each place where it may start, or start again */
};

enum { MOST_PLACES = 32 };

/* As race_plan_assign, where `progress->cores` are those of place 0. `solvers` has an item for each
 * solver, and `places_out` gets one for each assignment. */
struct race_step placement_assign(const struct race_plan *plan,
                                  const struct race_progress *progress, size_t places,
                                  const struct whereabouts *solvers, struct assignment *out,
                                  size_t *places_out);
