/* Runs from elsewhere, gathered by input, whichever kind of file they come from. */
#pragma once

#include "base/error.h"
#include "base/outcome.h"
#include "vsel.pb-c.h"

struct results {
    GPtrArray *inputs; /* of struct result_input, in the order in which they were met */
    GHashTable *by_key;
    size_t unchecked_bytes; /* about what the rows have taken since the last look at free memory */
};

struct result_input {
    Vsel__ImportInput *message; /* the texts of its row are borrowed */
    const char *property;       /* NULL for a script */
};

/* One run. Its texts are borrowed. */
struct result_row {
    const char *input, *family; /* the family may be empty */
    const char *property;       /* empty for a script */
    const char *solver, *version;
    enum run_status status;
    enum verdict expected;
    double wall_s, cpu_s; /* negative where there is none */
    double limit_s;
    bool limit_stated;
    int fold;             /* as in vsel.proto */
    const char *scenario; /* NULL unless the input is a row of a table */
};

/* SV-COMP's, for a task whose limit is not stated. */
#define RESULTS_TASK_LIMIT_S 900
#define RESULTS_LEAST_LIMIT_S 0.001
#define RESULTS_MAX_BYTES ((size_t)1 << 30) /* of a file */

void results_init(struct results *results);
void results_done(struct results *results);

/* A row that is there already does no harm. One that contradicts another is a mistake. */
int results_add(struct results *results, const struct result_row *row, struct error *error);

/* For sources that give only a PAR-2 score: past the limit, the run did not solve the script. */
int results_add_score(struct results *results, struct result_row row, double score_s,
                      struct error *error);

/* A row of a table, or NULL. */
Vsel__ImportInput *results_find(const struct results *results, const char *scenario,
                                const char *name);
