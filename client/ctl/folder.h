/* The inputs below a folder. */
#pragma once

#include "client/ctl/cli.h"

/* By its name's ending: .smt2 or .smt, perhaps compressed. */
bool folder_is_script(const char *path);

/* Adds the scripts, task definitions and C files that the command takes, in the order of their
 * names. A C file that a definition names is left to that definition. The user is told of whatever
 * else might have been meant as an input. */
void folder_add_inputs(struct cli *cli, char *folder, GPtrArray *paths);
