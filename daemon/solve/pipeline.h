/* The stages that every goal goes through, whether it is an SMT check or a property of a C task:
 *
 *     look up -> search -> join -> select -> race -> check -> store
 *
 * The look-up is by the goal's key. In the search, its owner may prune it, and look for it in other
 * forms. Then it may join an equal goal that is being solved. The fleet's cache is asked beside the
 * race.
 *
 * A command that asks a solver something else, such as get-model, is a goal too.
 * solve/session.h and solve/verify/c_verification.h read the input, and turn it into goals. A
 * pipeline takes one goal at a time, and keeps its solvers from one goal to the next. Loop thread
 * only. */
#pragma once

#include "solve/goal.h"

struct pipeline;

struct pipeline_events {
    /* The goal's result is there. The owner may do anything here. */
    void (*solved)(void *owner);
    /* Optional. Corrects a race's result by what only the owner knows of this kind of goal. */
    void (*review)(void *owner, struct round_result *result);
    /* Optional. For a selector that reads graphs: as graph_source in smt/graph/builder.h. */
    GString *(*graph_source)(void *owner);
    /* Optional. Fills in the goal's findings; for more of them later, see pipeline_take_findings.
     */
    void (*search)(void *owner);
    /* Optional. Fits an entry to this goal before it is used, or returns false if it cannot. */
    bool (*adopt)(void *owner, Cached__Entry *entry);
    /* Optional. The reverse, before it is stored; the owner may also store it under keys of its
     * own. Returns whether it should be stored under the goal's key. */
    bool (*keep)(void *owner, Cached__Entry *entry);
    /* Optional. Whether an entry from the fleet passes what `search` asks of its own finds. */
    bool (*vet)(void *owner, const Cached__Entry *entry);
};

/* The pipeline keeps the setup's config, selector and portfolio alive. */
struct pipeline *pipeline_new(const struct solve_setup *setup, const struct driver *driver,
                              const struct pipeline_events *events, void *owner);

/* Returns true if `result` has been filled at once. Otherwise `solved` follows, and until then the
 * result and all that the goal points to must last. The goal's round must have a candidate. */
bool pipeline_solve(struct pipeline *pipeline, const struct goal *goal, struct goal_result *result);

/* The findings of the goal have changed. `solved` may come from inside this call. */
void pipeline_take_findings(struct pipeline *pipeline);

/* Ends the goal without an event. Returns true if it had started, and its result has been filled.
 * Afterwards the pipeline can only be closed. */
bool pipeline_cancel(struct pipeline *pipeline);

/* For what is done between goals. */
struct race *pipeline_race(const struct pipeline *pipeline);

/* Kills its solvers and frees the pipeline. */
void pipeline_close(struct pipeline *pipeline);

/* A copy that keeps the config, the selector and the portfolio alive until solve_setup_done. */
struct solve_setup solve_setup_copy(const struct solve_setup *setup);
void solve_setup_done(struct solve_setup *setup);
