/* What a flag on a solver's command line does. A solver's profile lists its flags, and vsel-smt
 * acts on them when it stands in for that solver. */
#pragma once

#include <errno.h>
#include <glib.h>

enum flag_effect {
    FLAG_IGNORED,
    FLAG_REFUSED,
    FLAG_VERSION,
    FLAG_HELP,
    FLAG_OPTION, /* sets an option to true */

    FLAG_IGNORED_VALUE, /* this and the rest take a value */
    FLAG_OPTION_VALUE,
    FLAG_FILE,
    FLAG_LANGUAGE,
    FLAG_LIMIT_S, /* for all checks together */
    FLAG_LIMIT_MS,
    FLAG_CHECK_LIMIT_S,
    FLAG_CHECK_LIMIT_MS,
    FLAG_MEMORY_MIB,
};

/* In the order of the enum. */
#define FLAG_EFFECT_NAMES                                                                          \
    "ignored, refused, version, help, option, ignored-value, option-value, file, language, "       \
    "limit-s, limit-ms, check-limit-s, check-limit-ms, memory-mib"

/* -EINVAL for any other word. */
static inline int flag_effect_parse(const char *name)
{
    g_auto(GStrv) names = g_strsplit(FLAG_EFFECT_NAMES, ", ", -1);
    for (int effect = 0; names[effect]; effect++)
        if (g_ascii_strcasecmp(name, names[effect]) == 0)
            return effect;
    return -EINVAL;
}
