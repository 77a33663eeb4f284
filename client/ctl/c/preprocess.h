/* Runs the C preprocessor. This happens in the client, with the user's rights, because the daemon
 * never opens a user's files. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>

struct preprocessing {
    const char *compiler;
    const char *folder;     /* the working folder, or NULL */
    const GPtrArray *flags; /* of char * */
    bool ilp32, arm, is_clang;
    bool short_enums;        /* an enum is as small as its values allow */
    bool excess_precision;   /* the build does not round each floating-point result */
    bool refuse_annotations; /* fail if a comment holds an ACSL annotation */
    size_t max_bytes;        /* the limit for all the files of a program together */
};

/* Sets the fields from `ilp32` to `excess_precision`, by asking the compiler with the given flags.
 * Fails for a target other than Linux on x86, and little-endian Arm by its standard ABI. */
int preprocess_find_target(struct preprocessing *how, struct error *error);

/* Appends the preprocessed file to `into`. "-" is standard input. */
int preprocess(const char *path, const struct preprocessing *how, GString *into,
               struct error *error);
