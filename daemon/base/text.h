/* Helpers for GString. */
#pragma once

#include <glib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline const char *text_after_mark(const char *text)
{
    return text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? sizeof BYTE_ORDER_MARK - 1 : 0);
}

/* Frees spare memory if the text is much shorter than its allocation. */
static inline void text_shrink(GString **text)
{
    if ((*text)->allocated_len < (gsize)1024 * 1024 || (*text)->len > (*text)->allocated_len / 8)
        return;
    GString *smaller = g_string_new_len((*text)->str, (gssize)(*text)->len);
    g_string_free(*text, TRUE);
    *text = smaller;
}

static inline void text_free(GString *text)
{
    if (text)
        g_string_free(text, TRUE);
}
