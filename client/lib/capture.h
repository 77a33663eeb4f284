/* Runs a program and captures its output, up to a size limit. */
#pragma once

#include "base/error.h"

#include <glib.h>

struct capture {
    const char *const *command; /* its first word is looked for on the PATH */
    const char *folder;         /* the working folder, or NULL */
    int input_fd;               /* its standard input, or -1 for none */
    size_t max_bytes;           /* the limit on its output */
};

/* Appends the program's standard output to `into`. On failure, the message gives only
 * the cause, and the caller adds what it was trying to do.
 *
 *     -EFBIG, -ENOMEM   the output exceeds `max_bytes` or the memory; the program is killed
 *     -EINVAL           the program failed; `said` has the start of its standard error
 */
int capture_output(const struct capture *capture, GString *into, GString *said,
                   struct error *error);
