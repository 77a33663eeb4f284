/* Builds the terms of one check, prunes them, and looks for the check in the cache: by its
 * canonical key, and by proofs of a subset of its assertions. Afterwards it can file the check's
 * result under all of those. Loop thread only; a long script is dealt with on a worker thread. */
#pragma once

#include "smt/terms/pruning.h"
#include "solve/goal.h"
#include "solve/model_check.h"

struct lookup_order {
    struct model_checks *checks; /* whose terms it borrows */
    struct user_usage *usage;
    const struct smt_state *state;
    bool is_short; /* it is done on the loop, at once */

    bool prunes;
    uint8_t depths[8]; /* that solvers may be given; the rest are 0 */

    struct user_cache cache;           /* without one, it only prunes */
    struct shared_cache *shared_cache; /* that gets the result too, or NULL */
    uint8_t context[KEY_BYTES]; /* a key for all that the verdict depends on, beside the terms */
    bool skips_look_up;
    bool uses_subsets; /* more assertions cannot turn unsat into sat */
};

/* What it has come to. The pointers last as long as the look-up. */
struct lookup_progress {
    const struct pruning *pruning; /* NULL until that is done */
    bool is_over;

    /* Once it is over: */
    struct findings findings;
    bool has_model; /* the entry's model holds, and the checks' checker has it */
    double spent_s;
};

struct smt_lookup;

/* Unless the order is short, `on_progress` follows once or twice. */
struct smt_lookup *smt_lookup_start(const struct lookup_order *order,
                                    void (*on_progress)(void *owner), void *owner);

struct lookup_progress *smt_lookup_progress(struct smt_lookup *lookup);

/* Files the result, now or when the look-up is over. `depth` is that of the pruned query which has
 * given it, or else 0. */
void smt_lookup_keep(struct smt_lookup *lookup, const Cached__Entry *entry, unsigned depth);

/* Adds the checker's model to the check's entry, unless that has one. Returns whether it has now.
 */
bool smt_lookup_keep_model(struct smt_lookup *lookup, struct model_checker *checker);

/* Checks the model of an entry that has come from elsewhere. Returns false if the model is broken,
 * or the terms are not at hand. */
bool smt_lookup_check_model(struct smt_lookup *lookup, const Cached__Entry *entry);

/* No event follows. A look-up that has a result to file still ends by itself. */
void smt_lookup_release(struct smt_lookup *lookup);
