/* Reads MachSMT's table of benchmark, solver and score. */
#pragma once

#include "client/ctl/import/results.h"

/* If `*limit_s` is 0, it is set from the scores. Fails with -ENOMSG if there is no such header. */
int results_parse_machsmt(const char *path, const GString *text, double *limit_s,
                          struct results *results, struct error *error);
