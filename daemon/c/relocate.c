#include "c/relocate.h"

struct moving {
    const struct c_line *before, *now;
    GHashTable *by_number; /* from a line's old number to a GArray of indices */
    bool is_lost;
};

static char *name_of(uint32_t file)
{
    GString *name = g_string_new(NULL);
    c_source_append_alias(name, file);
    return g_string_free(name, FALSE);
}

/* NULL for a place outside the program, such as in the verifier's own library. */
static const struct c_line *find_line(struct moving *moving, const char *file, const char *digits)
{
    guint number = (guint)g_ascii_strtoull(digits, NULL, 10);
    const GArray *indices = g_hash_table_lookup(moving->by_number, GUINT_TO_POINTER(number));
    const struct c_line *found = NULL;
    for (guint i = 0; indices && i < indices->len; i++) {
        guint index = g_array_index(indices, guint, i);
        const struct c_line *line = &moving->now[index];
        g_autofree char *name = *file ? name_of(moving->before[index].file) : NULL;
        if (*file ? !g_str_equal(name, file) : !line->has_code)
            continue;
        moving->is_lost |=
            found && (found->number != line->number || (*file && found->file != line->file));
        found = line;
    }
    moving->is_lost |= !found && (c_source_is_alias(file) || g_str_equal(file, "input"));
    return found;
}

static gboolean move_place(const GMatchInfo *match, GString *out, void *data)
{
    const char *text = g_match_info_get_string(match);
    g_autofree char *file = g_match_info_fetch(match, 1), *digits = g_match_info_fetch(match, 2);
    const struct c_line *line = file && digits ? find_line(data, file, digits) : NULL;
    g_autofree char *name = line ? name_of(line->file) : NULL;
    g_autofree char *number = line ? g_strdup_printf("%u", line->number) : NULL;
    int at, end;
    g_match_info_fetch_pos(match, 0, &at, &end);
    for (int group = line && *file ? 1 : 2, from, to; line && group <= 2; group++, at = to) {
        g_match_info_fetch_pos(match, group, &from, &to);
        g_string_append(g_string_append_len(out, text + at, MAX(from - at, 0)),
                        group == 1 ? name : number);
    }
    g_string_append_len(out, text + at, MAX(end - at, 0));
    return FALSE;
}

char *c_relocate(const char *text, const GRegex *places, const struct c_line *before,
                 const GArray *now)
{
    g_autoptr(GHashTable) by_number =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < now->len; i++) {
        void *number = GUINT_TO_POINTER(before[i].number);
        if (!g_hash_table_contains(by_number, number))
            g_hash_table_insert(by_number, number, g_array_new(FALSE, FALSE, sizeof i));
        g_array_append_val(g_hash_table_lookup(by_number, number), i);
    }
    struct moving moving = {before, (const struct c_line *)(void *)now->data,
                            .by_number = by_number};
    g_autofree char *moved =
        g_regex_replace_eval(places, text, -1, 0, 0, move_place, &moving, NULL);
    return moving.is_lost ? NULL : g_steal_pointer(&moved);
}
