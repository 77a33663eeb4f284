/* Reads one of Sibyl's label files: JSON with a list of seconds for each query. */
#pragma once

#include "client/ctl/import/results.h"

bool results_are_json(const GString *bytes);

/* `solvers` has the solvers' names in the order of each list, joined by commas, or is NULL. If
 * `limit_s` is 0, Sibyl's own limit of 1200 s is used. */
int results_parse_sibyl(const char *path, const GString *text, const char *solvers, double limit_s,
                        struct results *results, struct error *error);
