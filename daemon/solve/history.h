/* What the cache remembers of a goal that it cannot settle: who has solved it in another context,
 * and who has run out of time on it. Loop thread only. */
#pragma once

#include "solve/goal.h"

/* Lets the configuration that has solved the goal in another context open the round. Returns
 * whether there is one. */
bool history_recall_winner(const struct solve_setup *setup, struct goal *goal);

/* The entry of the goal's timeouts with these solvers and resources, or NULL. */
Cached__Entry *history_timeouts(const struct solve_setup *setup, const struct goal *goal);

/* Whether more of the same is not worth trying. A timeout since `since_us` is enough for that; it
 * may be 0 for never. */
bool history_is_hopeless(const struct goal *goal, const Cached__Entry *timeouts, int64_t since_us);

/* Fills an empty result of such a goal. */
void history_give_up(const Cached__Entry *timeouts, struct goal_result *result);

/* Lets the configuration that has had the least time open the round. */
void history_try_untried(struct goal *goal, const Cached__Entry *timeouts);

/* Does nothing unless the race has run out of time, and has had its cores to itself. */
void history_note_timeout(const struct solve_setup *setup, const struct goal *goal,
                          const struct round_result *result);
