/* A plan: one lane for each core, each lane a list of (solver, time slice). Solvers are indices
 * into whatever list the plan was made for, and each has its slices in one lane.
 *
 * A solver's later slice resumes it. The race and the replay both follow a plan through
 * plan_assign, so they cannot disagree on what it means. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct slice {
    size_t lane;
    size_t solver;
    double limit_s;
};

struct plan {
    size_t lanes;
    GArray *slices; /* of struct slice; those of one lane are in order */
    double whole_s; /* the length of a full lane; one that is clearly shorter ends early */

    /* The solver that got a slice by random exploration, if the probability is not 0. */
    size_t explorer;
    double explorer_probability;
};

struct assignment {
    size_t solver;
    double until_s; /* of the solver's own running time; may be infinite */
};

struct plan *plan_new(size_t lanes);
void plan_free(struct plan *plan);
typedef struct plan plan_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan_t, plan_free)

/* Appends a slice, or lengthens the lane's last one if that is the same solver's. */
void plan_add(struct plan *plan, size_t lane, size_t solver, double limit_s);

/* The built-in schedule: cycles of doubling length, in which each solver gets time in proportion to
 * its share. The solver with the largest share runs first, for at least `least_turn_s` if the limit
 * allows, and also last. */
struct plan *plan_from_shares(const double *shares, size_t solvers, size_t lanes,
                              double least_turn_s, double limit_s);

/* A solver chosen at random, which a fraction of the races tries out. */
struct exploration {
    size_t solver;
    double probability; /* of this choice; 0 if the race explores nothing */
};

struct exploration exploration_draw(size_t solvers, GRand *random);

/* Gives that solver a short slice, after the plan has run for the length of that slice. */
void plan_explore(struct plan *plan, struct exploration exploration, double limit_s);

static inline double plan_launch_probability(const struct plan *plan, size_t solver)
{
    return plan->explorer_probability > 0 && plan->explorer == solver ? plan->explorer_probability
                                                                      : 1;
}

/* Chooses who runs now on up to `cores` cores, given how long each solver has run and which can
 * still run. Returns the number of assignments.
 *
 * The last slice of a full-length lane never ends. A core whose lane has nothing left rotates among
 * the solvers that are not running. The core of a short lane first rests, until a solver has had
 * `whole_s` or the first lane has nothing left. */
size_t plan_assign(const struct plan *plan, size_t cores, const double *used_s, const bool *alive,
                   size_t solvers, struct assignment *out);
