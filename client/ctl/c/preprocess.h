/* Runs the compiler's preprocessor, with the caller's rights, since the daemon opens none of their
 * files. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>

struct preprocessing {
    const char *compiler;
    const char *folder;     /* to run in, or NULL */
    const GPtrArray *flags; /* of char * */
    bool ilp32, is_clang;
    bool excess_precision;   /* the build does not round each floating-point result */
    bool refuse_annotations; /* a specification in a comment is an error */
    size_t max_bytes;        /* of all the text together */
};

/* Asks the compiler, with these flags, for `ilp32`, `is_clang` and `excess_precision`. Fails for a
 * target other than Linux on x86. */
int preprocess_find_target(struct preprocessing *how, struct error *error);

/* Appends the result to `into`. "-" is standard input. */
int preprocess(const char *path, const struct preprocessing *how, GString *into,
               struct error *error);
