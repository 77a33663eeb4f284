/* A connection to an SQLite database, for one thread at a time.
 *
 * After a failure, later calls do nothing until database_result has reported it. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

struct database {
    sqlite3 *sqlite;
    GHashTable *statements;
    int failure;
    struct error error;
    int code; /* SQLite's, for that failure; or 0 */
    /* What SQLite said when it found the file damaged, or NULL. A lock, a full disk or a newer
     * format is no damage. */
    char *damage;
};

/* Opens any file, and leaves its tables to the caller. Close it even if this fails. */
void database_connect(struct database *db, const char *path, bool writable);

/* Opens the run log. A writable one is created if need be, and migrated. */
int database_open(struct database *db, const char *state_dir, bool writable, struct error *error);
/* The same for a copy in memory of a database's file, which is not trusted. */
int database_open_image(struct database *db, const GString *image, struct error *error);
void database_close(struct database *db);

/* Binds one argument for each letter of `types`: i an int64_t, d a double, s a text, b a pointer
 * and a size_t, k an int64_t that is NULL when 0. `sql` must be a literal. The result may be NULL.
 */
sqlite3_stmt *database_query(struct database *db, const char *sql, const char *types, ...);
bool database_next(struct database *db, sqlite3_stmt *rows);

/* As database_query, run to its end. Gives the first column of the last row, or 0. */
int64_t database_run(struct database *db, const char *sql, const char *types, ...);

/* Runs statements that take no arguments. */
void database_execute(struct database *db, const char *sql);

/* For a failure that the caller has found. */
void database_fail(struct database *db, const char *why, bool is_damage);

/* Never NULL; valid until the next row. */
const char *database_text(sqlite3_stmt *rows, int column);

/* Reads the whole file, and fails if it is damaged. */
void database_check(struct database *db);

/* Reports and clears the failure. */
int database_result(struct database *db, struct error *error);
