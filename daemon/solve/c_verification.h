/* Answers a C task: races each of its parts, side by side, and joins their verdicts. Loop thread
 * only; planning goes to the worker pool. */
#pragma once

#include "c/task.h"
#include "cache/cache.h"
#include "race/race.h"
#include "selector/selector.h"

struct verification;

/* How one part ended. */
struct finding {
    const struct c_goal *goal;
    bool over;
    struct race_result result; /* its reply is the counterexample */
    double limit_s;            /* that held for it, or else the horizon */
    bool by_selector;
    bool vacuous; /* set in the decisive finding of a task that holds only because no run is left */
};

struct verification_events {
    /* A part has been raced, or has been stopped in its race. */
    void (*raced)(void *owner, const struct finding *finding);
    /* The last event, and the only one in which the owner may close the verification. `decisive` is
     * the finding that stands for the task, and `check` has the runs of all. */
    void (*ended)(void *owner, const struct check_result *check, const struct finding *decisive,
                  const struct finding *all);
};

struct verification_setup {
    struct race_setup race;
    struct config *config;
    struct selector *selector; /* or NULL */
    bool cross_check, explores;
    struct cache *cache; /* or NULL */
    uint32_t user;
};

/* Takes over the task, which has been split. No event comes from inside this call. */
struct verification *verification_start(const struct verification_setup *setup, struct c_task *task,
                                        const struct verification_events *events, void *owner);

/* Kills its verifiers and frees it. Parts that have started are reported as cancelled first. */
void verification_close(struct verification *verification);
