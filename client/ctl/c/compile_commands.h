/* Finds how a file is compiled in a build's compile_commands.json. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>

struct compile_command {
    char *folder; /* that the flags' paths are relative to */
    char *compiler;
    GPtrArray *flags; /* of char *: only those that steer the preprocessor */
};

/* A table from each file's full path to its entries. `path` is for messages. */
int compile_commands_parse(const char *path, const GString *text, GHashTable **out,
                           struct error *error);

/* Fails if the file is not there or is built in different ways, or if its compiler or one of its
 * flags is not known to keep the meaning of C. */
int compile_commands_find(GHashTable *commands, const char *file, struct compile_command *out,
                          struct error *error);
void compile_command_done(struct compile_command *command);
