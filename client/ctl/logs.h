/* Merges another daemon's log of runs into that of the connected daemon. */
#pragma once

#include "client/ctl/cli.h"

/* `path` is a database or a state folder, whose daemon may be running. On success, `*replies` holds
 * one Vsel__Merged. On failure, it prints a message and returns false. */
bool logs_merge(struct cli *cli, const char *path, GPtrArray **replies);
