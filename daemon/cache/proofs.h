/* Keeps and finds proofs: sets of assertions that are unsat, and so make any superset unsat. A
 * proof is filed under the shape of one of its last assertions, where the goal usually is. Any
 * thread. */
#pragma once

#include "cache/cache.h"
#include "cache/embedding.h"

/* The assertions of one query. */
struct proof_search {
    const struct shape_table *shapes;
    const struct term_stack *roots;
    const uint8_t *context; /* a key for all else that the verdict depends on */
    const struct outline *outline;
};

/* A proof that is ready to be filed, should its assertions turn out to be unsat. */
struct proof {
    struct outline outline;
    uint8_t context[KEY_BYTES], digest[KEY_BYTES];
};

/* Of the roots with those indices, which come latest first. */
struct proof *proof_new(const struct proof_search *query, const struct term_stack *indices);
void proof_free(struct proof *proof);

/* `entry` says who has proved it. */
void proof_keep(struct user_cache cache, const struct proof *proof, Cached__Entry entry);

/* The entry of a proof within the query, or NULL. `key` gets its key, and `used` the indices of the
 * roots that it is made of. */
Cached__Entry *proof_find(struct user_cache cache, const struct proof_search *query,
                          uint8_t key[KEY_BYTES], struct term_stack *used);
