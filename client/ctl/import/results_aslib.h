/* Reads an ASlib scenario: its runs, the features and costs of its default steps, and its folds. */
#pragma once

#include "client/ctl/import/results.h"

/* Returns the scenario's folder if `path` is a folder or a description.txt, and otherwise NULL. The
 * caller frees it. */
char *results_aslib_folder(const char *path);

/* Adds the scenario's instances to `rows`. On success, each has its features in message->row. */
int results_read_aslib(const char *folder, struct results *rows, struct error *error);
