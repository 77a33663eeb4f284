/* Prints errors and recognises what get-info asks for, in SMT-LIB's syntax. */
#pragma once

#include "smt/script.h"

/* Whether the command is (get-info :reason-unknown). */
bool smt_info_asks_reason(const struct smt_command *command);

/* What vsel says of itself if the command asks for a solver's name, version or authors; or NULL. */
const char *smt_info_identity(const struct smt_command *command);

/* Appends (error "message") and a line end, with the quotes in the message doubled. */
void smt_append_error(GString *out, const char *message);
