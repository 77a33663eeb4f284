/* The file that records which solver answered each query: lines of "KEY VERDICT SOLVERS", with #
 * for comments. For one key, the last line counts. */
#pragma once

#include "base/error.h"

#include <glib.h>

/* Adds to a table from keys to "VERDICT SOLVERS" that frees both. `path` is for messages. */
int winners_parse(const char *path, const GString *text, GHashTable *winners, struct error *error);

/* Appends one line. Any number of processes may do that at once. */
int winners_append(const char *path, const char *key, const char *winner, struct error *error);
