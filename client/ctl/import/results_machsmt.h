/* Reads MachSMT's CSV format, with the columns benchmark, solver and score. */
#pragma once

#include "client/ctl/import/results.h"

/* If `*limit_s` is 0, it is set to the time limit that the scores imply. Fails with -ENOMSG if the
 * file lacks this format's header. */
int results_parse_machsmt(const char *path, const GString *text, double *limit_s,
                          struct results *results, struct error *error);
