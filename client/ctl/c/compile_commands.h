/* Finds how a file is compiled in a build's compile_commands.json. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>

struct compile_command {
    char *folder; /* where the compiler runs; paths in the flags are relative to it */
    char *compiler;
    GPtrArray *flags; /* of char *: only those that affect the preprocessor */
};

/* Sets `*out` to a new table from each source file's full path to its entries. `path` is only for
 * messages. */
int compile_commands_parse(const char *path, const GString *text, GHashTable **out,
                           struct error *error);

/* Finds the command for `file`. Fails if it has no entry, or several that differ. Also fails if the
 * compiler or a flag is not known to leave the meaning of C unchanged. */
int compile_commands_find(GHashTable *commands, const char *file, struct compile_command *out,
                          struct error *error);
void compile_command_done(struct compile_command *command);
