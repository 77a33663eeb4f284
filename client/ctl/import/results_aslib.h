/* Reads an ASlib scenario: its runs, the features and costs of its default steps, and its folds. */
#pragma once

#include "client/ctl/import/results.h"

/* The scenario's folder if `path` is a folder or a description.txt, or else NULL. To be freed. */
char *results_aslib_folder(const char *path);

/* On success, every input of `rows` has a row. */
int results_read_aslib(const char *folder, struct results *rows, struct error *error);
