/* Reads a table of results, one run a row, as a spreadsheet or a person may have saved it.
 * docs/learning.md lists the columns. */
#pragma once

#include "base/error.h"
#include "vsel.pb-c.h"

#include <glib.h>

/* Gives one Vsel__ImportInput for each query, in the order of the file. `path` is for messages. */
int results_parse(const char *path, const GString *text, GPtrArray **inputs, struct error *error);
