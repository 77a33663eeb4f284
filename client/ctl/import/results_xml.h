/* Reads one of BenchExec's result files: the runs of one tool. */
#pragma once

#include "client/ctl/import/results.h"

bool results_are_xml(const GString *bytes);

/* Runs without a result are skipped. `path` is only for messages. */
int results_parse_xml(const char *path, const GString *bytes, struct results *results,
                      struct error *error);
