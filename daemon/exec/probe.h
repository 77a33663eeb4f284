/* Finds which of a config's programs are installed, and their versions. */
#pragma once

#include "config/config.h"

/* The paths of all programs that may be run under the config, the extractor included. */
GPtrArray *probe_programs(const struct config *config);

/* Sets `program` and `version`, or `left_out`, in every solver. The config must have its sandbox.
 * Blocks for up to a few seconds for each program. Call before other threads see the config. */
void probe_solvers(struct config *config);

/* A fingerprint that changes when one of those programs is installed, replaced or removed. The
 * caller frees it. */
char *probe_footprint(const struct config *config);
