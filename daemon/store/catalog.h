/* Lists what the run log holds: selectors, data sets and the latest checks. Each list is passed to
 * a visitor, whose arguments last only for the call. */
#pragma once

#include "base/outcome.h"
#include "store/database.h"

struct selector_entry {
    int64_t id;
    int64_t created;
    const char *file, *kind, *method, *dataset;
    uint32_t instances;
    bool imported, active;
    bool automatic; /* the daemon trained it unasked */
};

struct history_entry {
    int64_t request, created, selector;
    uint32_t position, owner;
    const char *purpose, *name, *label, *logic;
    struct check_result check;
};

struct winner_entry {
    const char *label, *solver; /* the solver is empty for checks without a verdict */
    uint64_t checks, cached;
    double wall_s, saved_s;
};

struct dataset_entry {
    const char *name;
    bool imported;
    uint32_t inputs;
};

struct log_totals {
    int64_t requests, conflicts;
};

enum { CATALOG_ALL = 0, CATALOG_ANYONE = -1 };

/* `which` is an id or CATALOG_ALL. */
void catalog_selectors(struct database *db, int64_t which,
                       void (*visit)(const struct selector_entry *entry, void *data), void *data);

/* Returns the new selector's id. It is not active. */
int64_t catalog_add_selector(struct database *db, const struct selector_entry *entry);

/* The name of a selector's file, to be freed; NULL if there is no such id. */
char *catalog_selector_file(struct database *db, int64_t id);
bool catalog_has_selector_file(struct database *db, const char *file);

/* The latest checks that ran here, oldest first. An empty label matches all. `owner` is a user or
 * CATALOG_ANYONE. */
void catalog_history(struct database *db, int64_t owner, uint32_t limit, bool conflicts_only,
                     const char *label,
                     void (*visit)(const struct history_entry *entry, void *data), void *data);

/* Who won how often under each label, or under that one. */
void catalog_winners(struct database *db, int64_t owner, const char *label,
                     void (*visit)(const struct winner_entry *entry, void *data), void *data);

void catalog_datasets(struct database *db,
                      void (*visit)(const struct dataset_entry *entry, void *data), void *data);

/* Appends the checks of the data set's input that has that name and fingerprint. Returns the logic
 * of each, or for C its property. */
GPtrArray *catalog_collected(struct database *db, const char *dataset, const char *name,
                             const uint8_t *fingerprint, GArray *checks);

/* Returns false unless that data set has been collected here. */
bool catalog_inputs(struct database *db, const char *dataset,
                    void (*visit)(const char *name, const char *family, void *data), void *data);

struct log_totals catalog_totals(struct database *db);
