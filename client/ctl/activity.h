/* What is running and queued. */
#pragma once

#include "client/ctl/cli.h"

/* Appends a table of the requests, if there are any. */
void activity_describe(const Vsel__Status *status, GString *out);

/* Shows that every second, until the daemon or the output is gone. */
void activity_watch(struct cli *cli);
