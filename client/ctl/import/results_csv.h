/* Reads a table of results, one run a row, as a spreadsheet or a person may have saved it.
 * docs/data.md lists the columns. */
#pragma once

#include "client/ctl/import/results.h"

/* `path` is for messages. Fails with -ENOMSG if it has no such header. */
int results_parse_csv(const char *path, const GString *text, struct results *results,
                      struct error *error);
