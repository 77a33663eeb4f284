/* What becomes of a damaged database. It is moved, with its side files, into a new folder
 * damaged-DATE-XXXXXX of the state folder. That folder also gets hard links to the model files and
 * reproducers, and a note of what happened. Nothing in it is ever removed by vsel.
 *
 * The new database takes over the models and the conflicts, as far as they can still be read. */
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
