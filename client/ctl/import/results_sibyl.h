/* Reads one of Sibyl's label files: JSON with a list of seconds for each query. */
#pragma once

#include "client/ctl/import/results.h"

bool results_are_json(const GString *bytes);

/* `solvers` names them in the lists' order, with commas between, or is NULL. A limit of 0 is
 * Sibyl's own. */
int results_parse_sibyl(const char *path, const GString *text, const char *solvers, double limit_s,
                        struct results *results, struct error *error);
