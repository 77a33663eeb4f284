/* Finds which of a config's programs are installed, and their versions. */
#pragma once

#include "config/config.h"

/* The paths of all the programs that may be run for it, the extractor included. */
GPtrArray *probe_programs(const struct config *config);

/* The config must have its sandbox. Sets `program` and `version`, or `left_out`, in every profile.
 * Blocks while the programs answer, for a few seconds at most each; call it before the config is
 * shared. */
void probe_solvers(struct config *config);

/* A text, to be freed, that changes when one of those programs is installed, replaced or removed.
 */
char *probe_footprint(const struct config *config);
