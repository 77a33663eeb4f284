/* Saves a verifier's witness as one about the caller's own file. */
#pragma once

#include "client/ctl/c/program.h"

/* Fails if saving to `path` would overwrite a file that is neither empty nor a witness. */
int witness_check_path(const char *path, struct error *error);

/* The verifier saw a copy of the program under another name, so the graph's data on the task are
 * set anew. */
int witness_save(const char *path, const char *graphml, const struct program *program,
                 const Vsel__Check *check, struct error *error);
