/* The winners file, which --record writes and --replay reads. It says which solver answered each
 * query, in lines of "KEY VERDICT SOLVERS". A # starts a comment. If a key appears twice, the last
 * line counts. */
#pragma once

#include "base/error.h"

#include <glib.h>

/* Adds the lines of `text` to `winners`, a table from KEY to "VERDICT SOLVERS" that owns both
 * strings. `path` is only for messages. */
int winners_parse(const char *path, const GString *text, GHashTable *winners, struct error *error);

/* Appends one line. Any number of processes may do that at once. */
int winners_append(const char *path, const char *key, const char *winner, struct error *error);
