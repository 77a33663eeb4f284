/* Replaces a damaged database. The damaged file and its side files move into a new folder,
 * damaged-DATE-XXXXXX, in the state folder. That folder also gets hard links to the selector files
 * and reproducers, and a note of what happened. vsel never removes anything from it.
 *
 * The new database takes over the selectors and the conflicts, as far as they can still be read. */
#pragma once

#include "store/database.h"

/* Sets aside `db`, whose `damage` is set, and opens a new one in its place. After a failure `db` is
 * still to be closed. */
int salvage_replace(struct database *db, const char *state_dir, struct error *error);

/* Whether the database has been cut to nothing. SQLite would take it for a new one, and discard its
 * write-ahead log. */
bool salvage_finds_emptied(const char *state_dir);

/* What to tell the operator while a folder that was set aside is there, to be freed; or NULL. */
char *salvage_describe(const char *state_dir);
