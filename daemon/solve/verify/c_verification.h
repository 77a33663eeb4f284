/* Answers a C task: puts each of its goals through a pipeline, side by side, and joins their
 * verdicts. Loop thread only. */
#pragma once

#include "solve/pipeline.h"
#include "solve/report.h"

struct verification;

/* How a whole task has ended. */
struct task_result {
    const struct c_task *task;
    struct check_result check;       /* with the runs of all goals */
    const struct goal_result *goals; /* one for each; a reply is a counterexample */
    size_t decisive;                 /* the goal whose verdict is the task's */
    bool vacuous;                    /* it holds only because the assumptions leave no run */
};

struct verification_events {
    /* A goal has been solved or, if `finished` is false, has been stopped in its race. */
    void (*report)(void *owner, const struct report *report, bool finished);
    /* The last event, and the only one in which the owner may close the verification. */
    void (*ended)(void *owner, const struct task_result *result);
};

/* Takes over the task, and `eligible` from c_eligibility_of_task. No event comes from inside this
 * call. */
struct verification *verification_start(const struct solve_setup *setup, struct c_task *task,
                                        GArray *eligible, const struct verification_events *events,
                                        void *owner);

/* Kills its verifiers and frees it. Goals that have started are reported as stopped first. */
void verification_close(struct verification *verification);
