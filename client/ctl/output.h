/* Saves files that the daemon has sent, and prints their paths. Each file is written whole or not
 * at all. */
#pragma once

#include "client/ctl/cli.h"

/* Returns the contents of the one file that the replies hold. The caller frees it. */
GString *output_bytes(const GPtrArray *replies);

/* Saves a file without printing its path. */
bool output_write(struct cli *cli, const char *path, const GString *text);

/* Saves the one file in the replies, replacing any at `path`. "-" is standard output. */
void output_file(struct cli *cli, const GPtrArray *replies, const char *path);

/* Saves all the files in `folder`. If one of them exists already, none is written. */
void output_folder(struct cli *cli, const GPtrArray *replies, const char *folder);
