/* Loads a data set for training from the run log. */
#pragma once

#include "schedule/dataset.h"
#include "store/database.h"

enum audit_choice { NO_AUDITS, OF_TRIAL, UNIFORM_AUDITS };

struct selection {
    const char *dataset;  /* empty for every run of this machine */
    const char *held_out; /* a second data set to test on, or empty */
    char *const *logics;  /* only these; with none, all */
    size_t logic_count;
    const char *solvers; /* a shell pattern; NULL or empty for all */
    bool graphs;         /* are loaded too */

    int64_t since;           /* only the requests after this one */
    int64_t until;           /* and up to this one, unless it is 0 */
    const GArray *installed; /* of struct configuration_id: the columns; NULL for all that ran */
    /* Only such audits, each an instance of its own, in which no eligible solver is missing. */
    enum audit_choice audits;
    int64_t trial;
};

/* The `since` that selects about that many requests up to `until`. */
int64_t examples_since(struct database *db, enum kind kind, uint32_t requests, int64_t until);

/* Whether the selection has any input of that kind. */
bool examples_exist(struct database *db, const struct selection *selection, enum kind kind);

/* Fills an empty data set, with the inputs of its kind. Repeated runs of an input are merged. An
 * input with a conflict or an error is left out, and so is a verdict that did not count alone. */
int examples_load(struct database *db, const struct selection *selection, struct dataset *dataset,
                  struct error *error);
