/* A review is one step of self-learning. It tests the selectors on trial against the audits since
 * the last decision, and trains the next challenger. It only reads the run log. */
#pragma once

#include "config/solver.h"
#include "selector/selector.h"
#include "store/rollout.h"

struct review {
    struct database *db;
    const char *selectors_folder;
    enum kind kind;
    feature_names_of feature_names;
    GArray *installed; /* of struct configuration_id: the others' runs are left out */
    const struct configuration
        *configurations; /* for each of them, its shares in the built-in schedule */

    const struct selector *shipped; /* or NULL */

    /* The results, for rollout_decide: */
    int64_t trial; /* that it was about */
    struct decision decision;
    char *file;                 /* of the next challenger, to be freed; or NULL */
    struct selector_entry next; /* if there is a file */
};

int review_run(struct review *review, struct error *error);

/* Why the rival must not replace the incumbent, or NULL. */
const char *review_objection(const struct ab_test *ab_test);
