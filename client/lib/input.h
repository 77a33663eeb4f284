/* A user's input file, which may be compressed with gzip, bzip2, xz or zstd. */
#pragma once

#include "base/error.h"

#include <glib.h>

/* As file_read, but appends what a compressed file unpacks to, and `max_bytes` holds for that too.
 * The content tells whether it is compressed. A tar archive is refused. */
int input_read(const char *path, size_t max_bytes, GString *into, struct error *error);

/* The length of `path` without a compressor's ending, such as ".gz". */
size_t input_plain_length(const char *path);

/* `path` if it exists, or else `path` with a compressor's ending if that does, or else NULL. To be
 * freed. */
char *input_locate(const char *path);
