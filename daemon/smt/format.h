/* Gives replies one format, whichever solver they came from. docs/vsel-smt.md shows it. */
#pragma once

#include "smt/script.h"

/* Appends the reply to `query`, a follow-up of `check`, and a line end. A reply that does not have
 * the expected shape, or is very long, passes as it is.
 *
 * For each value in it that is a literal, an assertion that fixes it is added to `pins`. Returns
 * whether that covers all that it says about the model. */
bool smt_format_reply(const struct smt_command *check, const struct smt_command *query,
                      const char *reply, GString *out, GString *pins);
