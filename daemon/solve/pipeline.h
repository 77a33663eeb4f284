/* The stages that every goal goes through, whether it is an SMT check or a property of a C task:
 *
 *     look up -> select -> race -> check -> store
 *
 * A command that asks a solver something else, such as get-model, is a goal too.
 * solve/session.h and solve/c_verification.h read the input, and turn it into goals. A pipeline
 * takes one goal at a time, and keeps its solvers from one goal to the next. Loop thread only. */
#pragma once

#include "cache/cache.h"
#include "exec/workers.h"
#include "race/race.h"
#include "selector/selector.h"

struct pipeline;

/* What all goals of a request have in common. */
struct solve_setup {
    struct race_setup race;
    struct workers *workers;
    struct config *config;
    struct selector *selector; /* NULL for the built-in schedule */
    struct portfolio portfolio;
    struct cache *cache; /* or NULL */
    bool cross_check;    /* a verdict needs two solvers */
    bool explores;       /* now and then, a plan tries out a configuration at random */
};

struct goal {
    struct round round;    /* what the solvers are asked */
    const float *features; /* for the selector; NULL if they could not be taken */
    double horizon_s;      /* the time that the plan shares out */
    const uint8_t *key;    /* of what is asked; NULL if the result must not be cached */
    bool skips_look_up;    /* the cache may keep the result, but must not give one */
    enum verdict recorded; /* the verdict of a replay file, or VERDICT_UNKNOWN */
};

struct goal_result {
    struct round_result round; /* the caller frees it with round_result_done */
    bool planned;              /* the opening did not settle it */
    bool by_selector;
    double solved_in_s; /* for a cached result, when it was first solved */

    /* If the goal has a key: */
    uint8_t cache_key[KEY_BYTES];
    uint8_t seed[KEY_BYTES]; /* as in struct cached */
};

struct pipeline_events {
    /* The goal's result is there. The owner may do anything here. */
    void (*solved)(void *owner);
    /* Optional. Corrects a race's result by what only the owner knows of this kind of goal. */
    void (*review)(void *owner, struct round_result *result);
    /* Optional. For a selector that reads graphs: as graph_source in smt/graph/builder.h. */
    GString *(*graph_source)(void *owner);
};

/* The pipeline keeps the setup's config, selector and portfolio alive. */
struct pipeline *pipeline_new(const struct solve_setup *setup, const struct driver *driver,
                              const struct pipeline_events *events, void *owner);

/* Returns true if `result` has been filled at once. Otherwise `solved` follows, and until then the
 * result and all that the goal points to must last. The goal's round must have a candidate. */
bool pipeline_solve(struct pipeline *pipeline, const struct goal *goal, struct goal_result *result);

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
