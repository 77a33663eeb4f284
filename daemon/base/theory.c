#include "base/theory.h"

#include <glib.h>

const char *theory_of(const char *logic)
{
    if (g_str_equal(logic, "assertions"))
        return "unreach-call";
    if (!g_ascii_isupper(*logic) || g_str_equal(logic, "HORN"))
        return NULL;
    if (!g_str_has_prefix(logic, "QF_"))
        return "quantified";
    if (strstr(logic, "FP"))
        return "floats";
    if (strchr(logic, 'S'))
        return "strings";
    if (strstr(logic, "BV"))
        return "bit-vectors";
    return strchr(logic, 'N') ? "nonlinear" : "linear";
}
