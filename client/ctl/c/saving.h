/* The files that `verify` saves on request. A mistyped option must not cost the user a source file.
 */
#pragma once

#include "base/error.h"

#include <glib.h>

/* Fails unless `path` is new, an earlier file of the same kind, which `pattern` matches, or empty
 * and not named like an input. `option` and `kind` are for the message. */
int saving_check_path(const char *path, const char *option, const char *kind, const char *pattern,
                      struct error *error);

int saving_write(const char *path, const GString *text, struct error *error);
