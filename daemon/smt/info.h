/* The replies that vsel gives itself: echo, and what it knows of get-info and get-option. */
#pragma once

#include "smt/state.h"

/* Appends the reply and returns true, or returns false if the command is not one of those. */
bool smt_info_reply(const struct smt_state *state, const struct smt_command *command, GString *out);

/* Whether the command is (get-info :reason-unknown). */
bool smt_info_asks_reason(const struct smt_command *command);

/* Appends (error "message") and a line end, with the quotes in the message doubled. */
void smt_append_error(GString *out, const char *message);
