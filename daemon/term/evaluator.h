/* What the evaluator's parts share. A value is a node too: a literal, constructors over values,
 * stores of values over a constant array or a closed lambda, or a regular expression. */
#pragma once

#include "term/model.h"

#include <stdatomic.h>

struct evaluator {
    struct term_store *store;
    struct model *model;

    /* SMT-LIB leaves some results open, such as that of a division by zero. Unless it is strict,
     * the evaluator picks one, always the same for the same operands. */
    bool strict;
    bool guessed;   /* it has picked such a result */
    bool completed; /* it has picked the value of a symbol that the model leaves out */

    int64_t work;     /* the steps that it may still take; then it can tell nothing more */
    size_t max_bytes; /* of the store; the same */
    atomic_bool cancelled;

    struct evaluator_memo *memos; /* by term */
    uint32_t memo_count;
    uint32_t stamps, epoch, call; /* the last given out, that of closed terms, that of open ones */
    struct evaluator_frame *frames;
    uint32_t depth, frame_room;
    struct term_stack values, saved;
    GHashTable *tables;      /* of functions: from a call to its term, from a lambda to its rest */
    GHashTable *derivatives; /* for term/regex.h */
    struct term_stack characters;
    mpz_t z[4];
    mpq_t q[4];
};

/* One step of evaluation: a node whose operands all have values. */
struct operation {
    enum term_op op;
    term_t sort;
    uint32_t index[2];
    const term_t *values;
    uint32_t count;
};

/* Takes steps off the budget, and returns whether they were there. */
static inline bool evaluator_spend(struct evaluator *evaluator, size_t steps)
{
    evaluator->work -= (int64_t)steps;
    if (G_UNLIKELY(atomic_load_explicit(&evaluator->cancelled, memory_order_relaxed)))
        evaluator->work = -1;
    return evaluator->work >= 0;
}

/* The same for a new value of that size, which must also fit into the store. */
static inline bool evaluator_reserve(struct evaluator *evaluator, size_t bytes)
{
    if (bytes >
        evaluator->max_bytes - MIN(evaluator->max_bytes, term_store_bytes(evaluator->store)))
        evaluator->work = -1;
    return evaluator_spend(evaluator, bytes / sizeof(mp_limb_t));
}

/* For a result that SMT-LIB leaves open. */
static inline term_t evaluator_guess(struct evaluator *evaluator, term_t value)
{
    evaluator->guessed = true;
    return evaluator->strict ? TERM_NONE : value;
}
