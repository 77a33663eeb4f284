/* A failed small allocation ends the process. So a reader that makes one for each row or cell of a
 * file first asks whether there is memory for them. */
#pragma once

#include "base/error.h"

#include <errno.h>
#include <glib.h>

static inline int headroom_check(size_t bytes, struct error *error)
{
    g_autofree void *room = g_try_malloc(bytes + 1);
    return room ? 0 : error_set(error, -ENOMEM, "the file does not fit in memory");
}
