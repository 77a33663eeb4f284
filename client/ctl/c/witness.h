/* Saves a verifier's witness, in GraphML, for `verify --witness`. */
#pragma once

#include "client/ctl/c/program.h"

/* Fails if saving to `path` would overwrite a file that is neither empty nor a witness. */
int witness_check_path(const char *path, struct error *error);

/* The verifier saw a copy of the program under another name. So the witness's file name, hash and
 * other data about the task are replaced with those of the user's file. */
int witness_save(const char *path, const char *graphml, const struct program *program,
                 const Vsel__Check *check, struct error *error);
