/* The conflicts that the daemon has found by itself, and the vettings of solvers. */
#pragma once

#include "base/outcome.h"
#include "store/database.h"
#include "trust/quarantine.h"

#define CONFLICT_FOLDER "conflicts" /* in the daemon's state */

struct stored_conflict {
    int64_t id, created;
    uint32_t owner;
    const char *name, *logic, *reason, *file;
    bool settled;
    const char *suspects; /* when it is read: the programs, joined by commas */
};

struct suspect {
    const char *program, *version;
    enum verdict verdict;
};

/* Returns the id. */
int64_t conflicts_add(struct database *db, const struct stored_conflict *conflict,
                      const struct suspect *suspects, size_t count);

/* Those that have a suspect, or with an id that one. */
void conflicts_list(struct database *db, int64_t id,
                    void (*visit)(const struct stored_conflict *conflict, void *data), void *data);

/* Clears those who gave the right verdict; with VERDICT_UNKNOWN, all. */
void conflicts_settle(struct database *db, int64_t id, enum verdict right);

/* Of struct doubt: the suspects, each in its dispute's logic. */
GArray *conflicts_quarantines(struct database *db);

void selftests_add(struct database *db, const char *name, const char *version, unsigned answered,
                   unsigned wrong);

/* From each key to its summary. */
GHashTable *selftests_read(struct database *db);

/* Both are to be freed. */
char *selftests_key(const char *name, const char *version);
char *selftests_summary(unsigned answered, unsigned wrong);
