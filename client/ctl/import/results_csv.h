/* Reads vsel's own CSV format, with one run in each row. docs/reference/data.md lists the columns.
 */
#pragma once

#include "client/ctl/import/results.h"

/* `path` is only for messages. Fails with -ENOMSG if the file lacks this format's header. */
int results_parse_csv(const char *path, const GString *text, struct results *results,
                      struct error *error);
