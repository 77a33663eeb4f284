/* Runs gcc's preprocessor, with the caller's rights, since the daemon opens none of their files. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>

struct preprocessing {
    bool ilp32;
    const char *folder;     /* to run in, or NULL */
    const GPtrArray *flags; /* of char * */
    size_t max_bytes;       /* of all the text together */
};

/* Appends the result to `into`. "-" is standard input. */
int preprocess(const char *path, const struct preprocessing *how, GString *into,
               struct error *error);
