/* What goes into the pipeline and what comes out of it. */
#pragma once

#include "cache/cache.h"
#include "exec/workers.h"
#include "fleet/shared_cache.h"
#include "race/race.h"
#include "selector/selector.h"

struct flights;

/* What all goals of a request have in common. */
struct solve_setup {
    struct race_setup race;
    struct workers *workers;
    struct config *config;
    struct selector *selector; /* NULL for the default plans */
    struct portfolio portfolio;
    struct cache *cache;               /* or NULL */
    struct shared_cache *shared_cache; /* behind that, or NULL */
    uint32_t cache_owner;
    bool only_fills_cache;   /* nothing is looked up or counted */
    struct flights *flights; /* if anything is looked up */
    bool cross_check;        /* a verdict needs two solvers */
    bool explores;           /* now and then, a plan tries out a configuration at random */
};

/* What the owner of a goal has found out about it, beyond its key. */
struct findings {
    bool holds_race; /* more is to come, and the race should wait for it */

    /* Each is NULL until it is known, and may stay so: */
    const uint8_t *key;      /* that the goal shares with those that only look different */
    const uint8_t *near_key; /* that it shares with the same goal in other contexts */
    const struct configuration *opener; /* that should run first */

    Cached__Entry *entry; /* that may settle it; the pipeline takes this */
    const uint8_t *entry_key;
};

struct goal {
    struct round round;    /* what the solvers are asked */
    const float *features; /* for the selector; NULL if they could not be taken */
    double horizon_s;      /* the time that the plan shares out */
    bool is_limited;       /* that is also its time limit */
    enum verdict recorded; /* the verdict of a replay file, or VERDICT_UNKNOWN */

    const uint8_t *key; /* of what is asked; NULL if the result must not be cached */
    const uint8_t
        *tuning_key; /* of the options that affect only its time, such as seeds; or NULL */
    struct findings *findings; /* NULL unless it is a check */
    bool skips_look_up;        /* the cache may keep the result, but must not give one */
    /* If this is not 0, the race starts at once, and a goal that is over sooner is neither looked
     * up nor stored. */
    double look_up_after_s;
};

struct goal_result {
    struct round_result round; /* the caller frees it with round_result_done */
    bool planned;              /* the opening did not settle it */
    bool by_selector;
    double solved_in_s; /* for a cached result, when it was first solved */

    bool is_cached;          /* the cache has given it, or has been given it */
    uint8_t seed[KEY_BYTES]; /* then as in a cache's entry */
};

static inline const uint8_t *goal_widest_key(const struct goal *goal)
{
    return goal->findings->key ? goal->findings->key : goal->key;
}

static inline struct user_cache solve_setup_cache(const struct solve_setup *setup)
{
    return (struct user_cache){setup->cache, setup->cache_owner};
}
