/* Sums up the checks of a command under `vselctl run`. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Appends a few lines, or one of JSON. `tally` has the lines of client/lib/tally.h, and is changed.
 */
void run_summarise(GString *tally, bool json, GString *out);
