/* Shows the requests that are running or queued. */
#pragma once

#include "client/ctl/cli.h"

/* Appends a table of the requests, if there are any. */
void activity_describe(const Vsel__Status *status, GString *out);

/* For status --watch: prints that table every second, until the daemon or the output is gone. */
void activity_watch(struct cli *cli);
