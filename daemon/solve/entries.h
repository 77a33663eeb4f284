/* Turns a goal's result into an entry of the cache and back, and decides whether an entry may be
 * used. An entry records who gave it: a quarantine or a new rule voids it, but an upgrade of the
 * solver does not. Loop thread only. */
#pragma once

#include "solve/goal.h"

/* Of a decided goal. Sets the result's seed. */
Cached__Entry *entry_of_result(const struct solve_setup *setup, const struct goal *goal,
                               struct goal_result *result);

/* A reply to a command such as get-model. */
Cached__Entry *entry_of_reply(const struct solve_setup *setup, const char *logic,
                              const struct configuration *source, const char *reply);

/* Adds the winner of `other`, as the one that has confirmed the entry. */
void entry_take_confirmer(Cached__Entry *entry, Cached__Entry *other);

/* The configuration that gave the entry, or NULL if the entry is void. */
const struct configuration *entry_source(const struct solve_setup *setup,
                                         const Cached__Entry *entry);

/* CACHE_HIT or CACHE_HIT_BY_SUBSET if the entry settles the goal, and otherwise why it does not. */
enum cache_outcome entry_judge(const struct solve_setup *setup, const struct goal *goal,
                               const Cached__Entry *entry);

/* Fills an empty result from an entry that settles its goal. */
void entry_to_result(const struct solve_setup *setup, const Cached__Entry *entry,
                     struct goal_result *result);

/* Replaces one of an entry's texts, and takes over `text`, which may be NULL. */
void entry_set_text(char **field, char *text);
