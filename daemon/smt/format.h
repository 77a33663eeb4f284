/* Gives replies the format that the caller expects, whichever solver they came from.
 * docs/reference/vsel-smt.md shows it. */
#pragma once

#include "smt/state.h"

/* Appends `source`'s reply to the state's command, a follow-up of `check`, and a line end. A reply
 * that is very long or has an unexpected shape is passed on unchanged. `source` may be NULL.
 *
 * For each literal value in the reply, an assertion that fixes it is added to the model
 * constraints. Returns whether those assertions cover all that the reply says about the model. */
bool smt_format_reply(const struct smt_state *state, const struct smt_command *check,
                      const struct solver *source, const char *reply, GString *out,
                      GString *model_constraints);
