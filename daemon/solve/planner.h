/* Works out the lanes of a goal's plan, from the selector or from the built-in schedule. */
#pragma once

#include "exec/workers.h"
#include "selector/policy.h"
#include "trust/eligibility.h"

/* The goal as a selector sees it, with copies of all that it needs. `features` may be NULL. Free it
 * with planner_input_done. Any thread. */
struct selector_input planner_input(const struct eligible_set *eligible, const float *features);
void planner_input_done(struct selector_input *input);

/* Whether the selector, which may be NULL, applies and reads graphs for the goal's logic. */
bool planner_wants_graph(const struct selector *selector, const struct selector_input *input);

/* The candidates that gave no wrong answers in the selector's training data, as in a round's
 * `only`. NULL if the selector rules out none, or is NULL itself. */
GPtrArray *planner_cleared(const struct eligible_set *eligible, const struct selector *selector);

struct planning;

struct planning_order {
    struct selector_input input;
    struct selector *selector; /* or NULL */
    size_t least_lanes, most_lanes;
    double horizon_s;
    bool explores;
    GString *graph_source; /* or NULL */
};

/* Plans for the least lanes, twice as many and so on, on a worker thread, and takes over the
 * order's input and graph source. `done` runs on the loop, takes over `by_width`, and ends the
 * planning. */
struct planning *planning_start(struct workers *workers, struct user_usage *usage,
                                struct planning_order order,
                                void (*done)(void *owner, GPtrArray *by_width, bool by_selector),
                                void *owner);

/* `done` will not run. Loop thread only. */
void planning_abandon(struct planning *planning);
