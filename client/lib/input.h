/* Reads a user's input file, which may be compressed with gzip, bzip2, xz or zstd. */
#pragma once

#include "base/error.h"

#include <glib.h>

/* Appends the file to `into`, unpacked if it is compressed. Compression is recognised by the
 * content, not the name. `max_bytes` limits both the file and what it unpacks to. A tar archive is
 * refused. */
int input_read(const char *path, size_t max_bytes, GString *into, struct error *error);

/* The length of `path` without a compressor's ending, such as ".gz". */
size_t input_plain_length(const char *path);

/* Finds the file `path`, or a compressed one such as `path`.gz. Returns its path, which the caller
 * frees, or NULL. */
char *input_locate(const char *path);
