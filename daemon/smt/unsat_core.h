/* Rewrites a script with one check, first to ask for its unsat core, and then to have only that.
 * The last assertion always stays, and so does one that names a term. Any thread. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* NULL if the script has no assertion that could go. */
GString *unsat_core_question(const GString *script, uint32_t max_nesting);

/* `replies` are those to the question. NULL unless they have a core that leaves something out. */
GString *unsat_core_subset(const GString *script, uint32_t max_nesting, const char *replies);
