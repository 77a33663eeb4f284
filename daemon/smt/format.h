/* Gives replies the format that the caller expects, whichever solver they came from.
 * docs/vsel-smt.md shows it. */
#pragma once

#include "smt/state.h"

/* Appends `source`'s reply to the state's command, a follow-up of `check`, and a line end. A reply
 * that does not have the expected shape, or is very long, passes as it is. `source` may be NULL.
 *
 * For each value in it that is a literal, an assertion that fixes it is added to `pins`. Returns
 * whether that covers all that it says about the model. */
bool smt_format_reply(const struct smt_state *state, const struct smt_command *check,
                      const struct solver *source, const char *reply, GString *out,
                      GString *model_constraints);
