/* Runs a program for its output, which may be too large to take. */
#pragma once

#include "base/error.h"

#include <glib.h>

struct capture {
    const char *const *command; /* its first word is looked for on the PATH */
    const char *folder;         /* to run in, or NULL */
    int input_fd;               /* or -1 for no input */
    size_t max_bytes;           /* of output */
};

/* Appends the program's standard output to `into`. A failure's message gives only the cause:
 *
 *     -EFBIG, -ENOMEM   there is more than `max_bytes`, or than memory; the program is stopped
 *     -EINVAL           the program failed; `said` has the start of its standard error
 */
int capture_output(const struct capture *capture, GString *into, GString *said,
                   struct error *error);
