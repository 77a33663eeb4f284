/* Turns a command's arguments into a list of input files. */
#pragma once

#include "client/ctl/cli.h"

/* Returns the arguments, with each folder replaced by the inputs in it. With --link, all the files
 * are one input: only the first is returned, and cli->linked_files gets them all. */
GPtrArray *paths_of_inputs(struct cli *cli);

/* Whether the command treats the file as a C task, and not as an SMT-LIB script. */
bool paths_is_task(const struct cli *cli, const char *path);

/* The files of one folder count as one family of inputs. To be freed. */
char *paths_family(const char *path);
