/* Finds which of a config's programs are installed, and their versions. */
#pragma once

#include "config/config.h"

/* Sets `program` and `version`, or `left_out`, in every profile. Blocks while the programs answer,
 * for a few seconds at most each; call it before the config is shared. */
void probe_profiles(struct config *config);

/* A text, to be freed, that changes when one of those programs is installed, replaced or removed.
 */
char *probe_footprint(const struct config *config);
