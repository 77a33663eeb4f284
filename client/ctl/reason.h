/* Lays out for people why a check has no verdict. The daemon gives the reason as one line of items
 * joined by "; ", such as
 *
 *     timeout; z3: timeout; cvc5: sat (not trusted alone: ...); z3-smt: timeout
 *
 * This becomes the headline "timeout", and a line for each way in which runs ended:
 *
 *     z3, z3-smt: timeout
 *     cvc5: sat (not trusted alone: ...)
 */
#pragma once

#include "frame.h"

/* Returns the headline, which the caller frees, and appends the indented lines to `details`. An
 * item that is not about a run gets a line of its own, so nothing is lost. A short reason that
 * lists no runs is its own headline. */
char *reason_lay_out(const Vsel__Check *check, GString *details);
