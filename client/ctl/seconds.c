#include "ctl/seconds.h"

#include <errno.h>
#include <glib.h>

static void note_mark(struct marks *marks, const char *text, size_t line)
{
    const char *comma = strchr(text, ',');
    if (strchr(text, '.') && !marks->point_line)
        marks->point_line = line;
    if (comma && !marks->comma_line)
        marks->comma_line = line;
    if (comma && (*text == '0' || comma - text > 3 || strlen(comma) != strlen(",000")))
        marks->comma_is_decimal = true;
}

int seconds_read(struct marks *marks, const char *name, const char *text, size_t line,
                 double least_s, double *seconds, struct error *error)
{
    note_mark(marks, text, line);
    g_autofree char *pointed = g_strdelimit(g_strdup(text), ",", '.');
    char *end;
    *seconds = g_ascii_strtod(pointed, &end);
    if (end == pointed || *end || !(*seconds >= least_s && *seconds <= 1e9))
        return error_set(error, -EINVAL, "%s: expected a number of seconds, not \"%.40s\"", name,
                         text);
    return 0;
}

int marks_check(const struct marks *marks, const char *path, struct error *error)
{
    if (marks->comma_line && (marks->point_line || !marks->comma_is_decimal))
        return error_set(
            error, -EINVAL,
            "%s:%zu: the comma in a time may be a decimal mark or may group thousands; "
            "write the times with one decimal mark and no grouping",
            path, marks->comma_line);
    return 0;
}
