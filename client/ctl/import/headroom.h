/* Checks that memory is available. A failed small allocation ends the process, so a reader that
 * allocates for each row or cell of a file checks first, and can then fail with a message. */
#pragma once

#include "base/error.h"

#include <errno.h>
#include <glib.h>

static inline int headroom_check(size_t bytes, struct error *error)
{
    g_autofree void *room = g_try_malloc(bytes + 1);
    return room ? 0 : error_set(error, -ENOMEM, "the file does not fit in memory");
}
