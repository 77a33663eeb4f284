/* Sends another daemon's log to this one. */
#pragma once

#include "client/ctl/cli.h"

/* `path` is a database or a state folder, whose daemon may be running. It reports a failure itself,
 * and then returns false. The one reply is a Vsel__Merged. */
bool logs_merge(struct cli *cli, const char *path, GPtrArray **replies);
