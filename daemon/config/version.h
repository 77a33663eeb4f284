/* Ranges of a program's versions. */
#pragma once

#include "config/schema.h"

/* Both ends are inclusive, and NULL is open. */
struct version_range {
    const char *from, *up_to;
};

static inline bool version_is_within(const char *version, struct version_range range)
{
    return (!range.from || strverscmp(version, range.from) >= 0) &&
           (!range.up_to || strverscmp(version, range.up_to) <= 0);
}

static inline const char *version_check(const char *text, const void *context)
{
    (void)context;
    return g_ascii_isdigit(*text) ? NULL : "a version such as 1.0.3";
}

/* The keys `from` and `up_to`, for a table of fields whose struct has a range at `at`. */
#define VERSION_RANGE_FIELDS(at)                                                                   \
    {"from", FIELD_TEXT, (at) + offsetof(struct version_range, from), .check = version_check},     \
    {                                                                                              \
        "up_to", FIELD_TEXT, (at) + offsetof(struct version_range, up_to), .check = version_check  \
    }
