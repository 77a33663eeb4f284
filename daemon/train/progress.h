/* How long work tells its caller how far it is. */
#pragma once

#include <stddef.h>

struct progress {
    void (*report)(const struct progress *progress); /* may be NULL */
    size_t done, total;
};

static inline void progress_add(struct progress *progress, size_t amount)
{
    progress->done += amount;
    if (progress->report)
        progress->report(progress);
}
