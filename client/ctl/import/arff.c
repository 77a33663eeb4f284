#include "client/ctl/import/arff.h"

#include "base/text.h"
#include "client/ctl/import/headroom.h"

#include <errno.h>
#include <stdbool.h>

#define BLANKS " \t"

/* Reads a value, which is quoted or else ends at any byte in `ends`, and moves `*at` past it. The
 * value is terminated in place, which may overwrite the byte after it. So that byte is returned, or
 * -1 for an unclosed quote. */
static int take_text(char **at, const char *ends, char **text, bool *quoted)
{
    char *from = *at + strspn(*at, BLANKS), *to = *text = from;
    char quote = *from;
    *quoted = quote == '\'' || quote == '"';
    if (*quoted) {
        for (from++; *from && *from != quote; from++) {
            from += *from == '\\' && from[1];
            *to++ = *from;
        }
        if (!*from++)
            return -1;
        from += strspn(from, BLANKS);
    } else {
        to = from += strcspn(from, ends);
        while (to > *text && strchr(BLANKS, to[-1]))
            to--;
    }
    int next = (unsigned char)*from;
    *to = '\0';
    *at = from + (next != '\0');
    return next;
}

static int take_row(struct arff *arff, char *line, struct error *error)
{
    if (*line == '{')
        return error_set(error, -EINVAL, "sparse rows are not read; write every value");
    size_t count = 0;
    for (int next = ','; next == ','; count++) {
        char *text;
        bool quoted;
        next = take_text(&line, ",", &text, &quoted);
        if (next < 0)
            return error_set(error, -EINVAL, "a quote is not closed");
        if (next && next != ',' && next != '%')
            return error_set(error, -EINVAL, "expected a comma after the closing quote");
        g_ptr_array_add(arff->cells, !quoted && (!*text || g_str_equal(text, "?")) ? NULL : text);
    }
    if (count != arff->names->len)
        return error_set(error, -EINVAL,
                         "this row has %zu value%s between commas, for %u attributes", count,
                         count == 1 ? "" : "s", arff->names->len);
    return 0;
}

static bool starts_with(const char *line, const char *keyword)
{
    size_t length = strlen(keyword);
    return g_ascii_strncasecmp(line, keyword, length) == 0 && strchr(BLANKS, line[length]);
}

static int take_header(struct arff *arff, char *line, GHashTable *known, bool *in_data,
                       struct error *error)
{
    *in_data = starts_with(line, "@data");
    if (*in_data || starts_with(line, "@relation") || (*line != '@' && !arff->names->len))
        return 0;
    if (!starts_with(line, "@attribute"))
        return error_set(error, -EINVAL, "expected @attribute or @data");
    char *name;
    line += strlen("@attribute");
    if (take_text(&line, BLANKS "{", &name, &(bool){false}) < 0 || !*name ||
        !g_utf8_validate(name, -1, NULL))
        return error_set(error, -EINVAL, "expected the attribute's name, in UTF-8");
    if (!g_hash_table_add(known, name))
        return error_set(error, -EINVAL, "two attributes are named %.100s", name);
    g_ptr_array_add(arff->names, name);
    return 0;
}

/* Each cell takes a pointer in an array that grows by doubling, and later a number. */
static int check_memory(const char *text, struct error *error)
{
    size_t cells = 0;
    for (; *text; text++)
        cells += *text == ',' || *text == '\n' || *text == '\r';
    return headroom_check(3 * sizeof(char *) * cells, error);
}

int arff_parse(const char *path, GString *text, struct arff *out, struct error *error)
{
    *out = (struct arff){g_ptr_array_new(), g_ptr_array_new(),
                         g_array_new(FALSE, FALSE, sizeof(size_t))};
    if (strlen(text->str) != text->len)
        return error_set(error, -EINVAL, "%s has zero bytes, as UTF-16 has; save it in UTF-8",
                         path);
    if (check_memory(text->str, error) < 0)
        return error_set(error, -ENOMEM, "%s: %s", path, error->message);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    bool in_data = false;
    char *next = (char *)text_after_mark(text->str);
    for (size_t number = 1; *next; number++) {
        char *line = next + strspn(next, BLANKS), *end = line + strcspn(line, "\r\n");
        next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        *end = '\0';
        if (!line[strspn(line, BLANKS ",")] || *line == '%')
            continue;
        if (in_data)
            g_array_append_val(out->lines, number);
        if ((in_data ? take_row(out, line, error)
                     : take_header(out, line, known, &in_data, error)) < 0)
            return error_set(error, -EINVAL, "%s:%zu: %s", path, number, error->message);
    }
    return in_data ? 0 : error_set(error, -EINVAL, "%s has no line @data", path);
}

void arff_done(struct arff *arff)
{
    g_clear_pointer(&arff->names, g_ptr_array_unref);
    g_clear_pointer(&arff->cells, g_ptr_array_unref);
    g_clear_pointer(&arff->lines, g_array_unref);
}

int arff_column(const struct arff *arff, const char *name)
{
    for (guint c = 0; c < arff->names->len; c++)
        if (g_ascii_strcasecmp(arff->names->pdata[c], name) == 0)
            return (int)c;
    return -1;
}
