/* A record is one check as the run log keeps it: its input's features, its runs, and the easy
 * checks that followed it. */
#pragma once

#include "base/key.h"
#include "base/kind.h"
#include "base/outcome.h"
#include "config/config.h"
#include "schedule/dataset.h"
#include "store/database.h"

enum purpose { PURPOSE_SOLVE, PURPOSE_COLLECT, PURPOSE_IMPORT };

enum { RECORD_UID_BYTES = 16 };

/* It owns its texts and arrays, except those marked const. */
struct record {
    uint8_t uid[RECORD_UID_BYTES];
    int64_t created;
    enum purpose purpose;
    uint32_t owner;
    char *name;
    char *family;
    char *label;
    bool planned;                   /* only a planned check is used for training */
    char *dataset;                  /* NULL unless every eligible solver ran to its end */
    uint8_t fingerprint[KEY_BYTES]; /* of a collection; otherwise zeros */
    enum verdict expected;
    double limit_s;
    bool untimed, presolved;
    int fold;
    unsigned cores;
    int64_t selector; /* that made the plan, or 0 */

    enum kind kind;
    uint8_t hash[KEY_BYTES];
    char *logic;
    uint64_t bytes;
    const char *const *feature_names; /* ended by NULL */
    GRefString *table_names;          /* in their place, one a line */
    size_t feature_count;
    float *features;
    double features_s;
    GBytes *graph; /* or NULL */
    double graph_s;

    GArray *checks; /* of struct check_result */
};

struct record *record_new(enum purpose purpose, uint32_t owner, const char *name,
                          const char *family, const char *label);
void record_free(struct record *record);

/* In a data set, the runs replace those of the same solvers on the same named input, so a repeated
 * import or collection adds no duplicates. */
int record_write(struct database *db, const struct record *record, struct error *error);

/* The row of a configuration in the table of solvers, or 0. */
int64_t record_find_solver(struct database *db, struct configuration_id id, bool imported);

/* Runs that were logged without flags count for the flags that their configuration has now. */
void record_adopt_flags(struct database *db, const struct config *config);

void record_write_graph(struct database *db, int64_t input, GBytes *graph, double graph_s);

void record_write_run(struct database *db, int64_t request, int64_t position, const struct run *run,
                      bool imported);

/* Appends to an array of struct run. */
void record_read_runs(struct database *db, int64_t request, int64_t position, GArray *runs);

/* The same for an array of check_results_new. */
void record_read_checks(struct database *db, int64_t request, GArray *checks);

/* -EINVAL for a word that names none. */
int purpose_parse(const char *name);

/* Fails if the data set exists with runs of the other origin: local and imported times do not
 * compare. */
int record_check_dataset(struct database *db, const char *name, bool imported, struct error *error);
