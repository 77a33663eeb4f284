/* Turns a C file or a task definition, and the command's options, into a task for the daemon. */
#pragma once

#include "client/ctl/cli.h"

struct program {
    Vsel__Task task;
    GPtrArray *files;  /* of char *: the paths of its source files */
    GPtrArray *memory; /* owns the memory that `task` points to */
};

/* These go by the name's ending: .yml or .yaml for a task definition, .c or .i for a source. */
bool program_is_definition(const char *path);
bool program_is_source(const char *path);

/* Fills in `program`, and appends its preprocessed text to `text`. Unless `property` is NULL, it
 * overrides --property. `cli` must be connected. Call program_done even after a failure. */
int program_load(struct cli *cli, const char *path, const char *property, struct program *program,
                 GString *text, struct error *error);
void program_done(struct program *program);
