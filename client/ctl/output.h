/* Writes the files that the daemon sends, each whole or not at all, and says where they are. */
#pragma once

#include "client/ctl/cli.h"

/* Of the one file that the replies hold. */
GString *output_bytes(const GPtrArray *replies);

/* The replies hold one file. It replaces what is at `path`; "-" is standard output. */
void output_file(struct cli *cli, const GPtrArray *replies, const char *path);

/* Writes nothing if one of the files is there already. */
void output_folder(struct cli *cli, const GPtrArray *replies, const char *folder);
