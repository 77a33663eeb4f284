/* The cache has no query's text, so `vselctl cache recheck` cannot solve anything itself. It marks
 * the verdicts, and each is put to another solver when its goal next comes. Loop thread only. */
#pragma once

#include "solve/goal.h"

/* Zeroed, no recheck is under way. */
struct recheck {
    Cached__Entry *entry; /* the verdict in doubt */
    uint8_t key[KEY_BYTES];
    GPtrArray *rivals;
};

/* If the entry is due and another solver can take the goal, takes the entry, leaves the round to
 * those solvers, and returns true. */
bool recheck_begin(struct recheck *recheck, const struct solve_setup *setup, struct goal *goal,
                   const uint8_t key[KEY_BYTES], Cached__Entry **entry);

/* Turns the opposite verdict into a conflict, and no verdict into the cached one. */
void recheck_judge(struct recheck *recheck, const struct solve_setup *setup,
                   struct goal_result *result);

void recheck_done(struct recheck *recheck);
