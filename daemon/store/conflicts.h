/* Stores the conflicts that the daemon has found, and the results of self-tests. */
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

/* Lists the conflicts that still have a suspect, or only the one with the given id. */
void conflicts_list(struct database *db, int64_t id,
                    void (*visit)(const struct stored_conflict *conflict, void *data), void *data);

/* Clears the suspects that gave the right verdict. VERDICT_UNKNOWN clears all of them. */
void conflicts_settle(struct database *db, int64_t id, enum verdict right);

/* An array of struct quarantine: each suspect, in the logic of its conflict. */
GArray *conflicts_quarantines(struct database *db);

void selftests_add(struct database *db, const char *name, const char *version, unsigned answered,
                   unsigned wrong);

/* From each key to its summary. */
GHashTable *selftests_read(struct database *db);

/* Both are to be freed. */
char *selftests_key(const char *name, const char *version);
char *selftests_summary(unsigned answered, unsigned wrong);
