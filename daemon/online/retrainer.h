/* Has the trainer review the models when enough is new, and carries out what it decides. Loop
 * thread only. */
#pragma once

#include "base/kind.h"
#include "exec/core_scheduler.h"

struct server;

struct retrainer {
    struct server *server;
    struct core_request_group group;
    struct retrain_job *review; /* under way, or NULL */
    double not_before_s;        /* after a failure */
};

/* Does nothing if a review is under way; the next audit asks again. */
void retrainer_review(struct retrainer *retrainer, enum kind kind);

void retrainer_abandon(struct retrainer *retrainer);
