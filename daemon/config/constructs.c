#include "config/constructs.h"

#include <glib.h>

bool constructs_hold(const char *constructs, bool (*has)(const void *, const char *),
                     const void *input)
{
    g_auto(GStrv) names = g_strsplit(constructs, " ", -1);
    bool found = false;
    for (char **name = names; *name; name++) {
        if (!g_str_equal(*name, CONSTRUCT_CONJUNCTION))
            found = found || (**name && has(input, *name));
        else if (found)
            found = false;
        else
            return false;
    }
    return found;
}
