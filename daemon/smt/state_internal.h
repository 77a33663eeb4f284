/* What state.c needs from state_info.c. */
#pragma once

#include "smt/state.h"

/* Appends the reply and returns true, or returns false if the command is not one of those. */
bool smt_info_reply(const struct smt_state *state, const struct smt_command *command, GString *out);
