/* Has the trainer review the models when enough is new, and carries out what it decides. Loop
 * thread only. */
#pragma once

#include "base/kind.h"
#include "race/budget.h"

struct server;

struct coach {
    struct server *server;
    struct claim_group group;
    struct sitting *review; /* under way, or NULL */
    double not_before_s;    /* after a failure */
};

/* Does nothing if a review is under way; the next audit asks again. */
void coach_review(struct coach *coach, enum kind kind);

void coach_abandon(struct coach *coach);
