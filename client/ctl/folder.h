/* Finds the input files in a folder and its subfolders. */
#pragma once

#include "client/ctl/cli.h"

/* Whether the name is that of an SMT-LIB script, such as a.smt2 or a.smt2.gz. */
bool folder_is_script(const char *path);

/* Adds to `paths` the scripts, task definitions and C files that the command takes, sorted by name.
 * A C file that a task definition names is not added by itself. Prints a notice about skipped files
 * that look like inputs. */
void folder_add_inputs(struct cli *cli, char *folder, GPtrArray *paths);
