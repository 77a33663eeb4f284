/* Moves the user's cache to and from a file, for the commands cache and run. */
#pragma once

#include "client/ctl/cli.h"

/* Each returns the number of entries, or prints a message and returns -1. */
int64_t cache_import_file(struct cli *cli, const char *path);
int64_t cache_export_file(struct cli *cli, const char *path);

/* Appends "N of M checks reused, ..." and a line end. */
void cache_describe_hits(const Vsel__CacheStats *stats, GString *out);
