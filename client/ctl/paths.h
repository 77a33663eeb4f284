/* Which files a command's arguments stand for, and which of them are C. */
#pragma once

#include "client/ctl/cli.h"

/* The arguments, with each folder replaced by the inputs below it that the command takes. With
 * --link that is the first file alone, and cli->linked has them all. */
GPtrArray *paths_of_inputs(struct cli *cli);

bool paths_is_task(const struct cli *cli, const char *path);
