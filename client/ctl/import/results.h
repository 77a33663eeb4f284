/* Imported runs, grouped by input. The reader of each file format adds to these. */
#pragma once

#include "base/error.h"
#include "base/outcome.h"
#include "vsel.pb-c.h"

struct results {
    GPtrArray *inputs; /* of struct result_input, in the order in which they were met */
    GHashTable *by_key;
    size_t unchecked_bytes; /* a rough count since the last check of free memory */
};

struct result_input {
    Vsel__ImportInput *message; /* the strings in message->row are borrowed */
    const char *property;       /* NULL for a script */
};

/* One run of one solver on one input. Its strings are borrowed. */
struct result_row {
    const char *input, *family; /* the family may be empty */
    const char *property;       /* empty for a script */
    const char *solver, *version;
    enum run_status status;
    enum verdict expected;
    double wall_s, cpu_s; /* negative if the source does not give it */
    double limit_s;
    bool limit_stated;
    int fold;             /* as in vsel.proto */
    const char *scenario; /* the ASlib scenario, or NULL if the input is a file */
};

/* SV-COMP's time limit, which is assumed for a C task that states none. */
#define RESULTS_TASK_LIMIT_S 900
#define RESULTS_LEAST_LIMIT_S 0.001
#define RESULTS_MAX_BYTES ((size_t)1 << 30) /* of a file */

void results_init(struct results *results);
void results_done(struct results *results);

/* Adds a run. An exact repeat is ignored, and a run that contradicts an earlier one is an error. */
int results_add(struct results *results, const struct result_row *row, struct error *error);

/* Adds a run of which only the PAR-2 score is known. A score at or above the limit is a timeout. */
int results_add_score(struct results *results, struct result_row row, double score_s,
                      struct error *error);

/* Finds an instance of an ASlib scenario, or returns NULL. */
Vsel__ImportInput *results_find(const struct results *results, const char *scenario,
                                const char *name);
