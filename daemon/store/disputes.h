/* The conflicts that the daemon has found by itself, and the vettings of solvers. */
#pragma once

#include "base/outcome.h"
#include "race/doubts.h"
#include "store/database.h"

#define DISPUTE_FOLDER "conflicts" /* in the daemon's state */

struct dispute {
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
int64_t disputes_add(struct database *db, const struct dispute *dispute,
                     const struct suspect *suspects, size_t count);

/* Those that have a suspect, or with an id that one. */
void disputes_list(struct database *db, int64_t id,
                   void (*visit)(const struct dispute *dispute, void *data), void *data);

/* Clears those who gave the right verdict; with VERDICT_UNKNOWN, all. */
void disputes_settle(struct database *db, int64_t id, enum verdict right);

/* Of struct doubt: the suspects, each in its dispute's logic. */
GArray *disputes_doubts(struct database *db);

void vettings_add(struct database *db, const char *name, const char *version, unsigned answered,
                  unsigned wrong);

/* From each key to its summary. */
GHashTable *vettings_read(struct database *db);

/* Both are to be freed. */
char *vettings_key(const char *name, const char *version);
char *vettings_summary(unsigned answered, unsigned wrong);
