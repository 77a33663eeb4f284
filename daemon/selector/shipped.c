#include "selector/shipped.h"

#include "base/log.h"
#include "base/paths.h"
#include "selector/selector_file.h"

const struct selector *selector_shipped(enum kind kind, feature_names_of names_of)
{
    static gsize is_read[KIND_COUNT];
    static struct selector *shipped[KIND_COUNT];
    if (g_once_init_enter(&is_read[kind])) {
        g_autofree char *folder = path_builtin_selectors();
        g_autofree char *name = g_strconcat(kind_name(kind), ".selector", NULL);
        struct error error;
        int r = selector_open(folder, name, names_of, &shipped[kind], &error);
        if (r < 0 && r != -ENOENT)
            log_line("%s; the built-in schedule is used in its place", error.message);
        g_once_init_leave(&is_read[kind], 1);
    }
    return shipped[kind];
}
