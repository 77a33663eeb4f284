/* Turns a C file or a task definition, and the command's options, into a task for the daemon. */
#pragma once

#include "client/ctl/cli.h"

struct program {
    Vsel__Task task;
    GPtrArray *files;  /* of char *: its sources */
    GPtrArray *memory; /* all that `task` points to */
};

/* By its name's ending. */
bool program_is_definition(const char *path);
bool program_is_source(const char *path);

/* Appends the preprocessed text to `text`. `property`, unless it is NULL, stands in for the option.
 * Either way, call program_done. */
int program_load(struct cli *cli, const char *path, const char *property, struct program *program,
                 GString *text, struct error *error);
void program_done(struct program *program);
