/* Reading whole files up to a size limit, and listing and removing folders. */
#pragma once

#include "base/error.h"

#include <glib.h>

/* Appends what `path` holds to `into`; "-" is standard input. Fails with -EFBIG as soon as there
 * is more than `max_bytes`, and with -ENOMEM if it does not fit in memory. A failure appends
 * nothing. */
int file_read(const char *path, size_t max_bytes, GString *into, struct error *error);

/* The same, for all that is left to read from `fd`. */
int file_read_fd(int fd, size_t max_bytes, GString *into);

/* The paths of the entries of `folder`, sorted by name. */
int file_list(const char *folder, GPtrArray **paths, struct error *error);

/* Removes as much of the tree as it can, and follows no links. */
void file_remove_tree(const char *folder);
