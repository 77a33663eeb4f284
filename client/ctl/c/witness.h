/* Saves the result of a task as a witness in one of SV-COMP's two formats. */
#pragma once

#include "client/ctl/c/program.h"

/* Matches a witness in either format. */
#define WITNESS_PATTERN                                                                            \
    "\\A\\s*(?:<(?=.*?graphml).*?\"witness-type\"|[[-][\\s{\"]*entry_type\"?: "                    \
    "\"?(?:violation_seq|invariant_set))"

/* Completes a verifier's GraphML with what only the client knows, such as the program's hash. */
int witness_save_graphml(const char *path, const char *graphml, const struct program *program,
                         const Vsel__Check *check, struct error *error);

/* Writes format 2.0, from the check alone. */
int witness_save_yaml(const char *path, const struct program *program, const Vsel__Check *check,
                      struct error *error);
