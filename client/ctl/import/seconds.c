#include "client/ctl/import/seconds.h"

#include <errno.h>

#define DIGITS "0123456789"

enum { GROUP_DIGITS = 3, MOST_OVERRUN = 10 };

/* How a number is written. A mark that it lacks is 0. */
struct spelling {
    char group_mark, decimal_mark;
    bool ambiguous; /* `group_mark` may be decimal instead */
};

static char other_mark(char mark)
{
    return (char)(mark == '.' ? ',' : mark == ',' ? '.' : 0);
}

static struct spelling spelling_of(const char *text)
{
    text += *text == '+';
    size_t lead = strspn(text, DIGITS), groups = 0;
    const char *rest = text + lead;
    char mark = *rest;
    if (lead && lead <= GROUP_DIGITS && *text != '0' && mark && strchr(".,' ", mark))
        for (; *rest == mark && strspn(rest + 1, DIGITS) == GROUP_DIGITS; groups++)
            rest += 1 + GROUP_DIGITS;
    if (groups && (!*rest || (other_mark(*rest) && *rest != mark)))
        return (struct spelling){mark, *rest, groups == 1 && !*rest && other_mark(mark)};
    return (struct spelling){.decimal_mark = (char)(other_mark(mark) ? mark : 0)};
}

/* What the file's times show about its decimal mark. */
struct evidence {
    const struct sheet_column *columns;
    size_t count;
    char separator;
    bool point, comma; /* some time shows that this mark is decimal */
    bool has_comma;
};

static void note_decimal(struct evidence *evidence, char mark)
{
    evidence->point |= mark == '.';
    evidence->comma |= mark == ',';
}

/* Settles an ambiguous number by the rule that no run takes many times its limit. With a limit of
 * 60, a time of 1.200 means 1.2. With a time of 35, a limit of 1.200 means 1200. */
static void compare_with_limit(struct evidence *evidence, const char *time, const char *limit)
{
    struct spelling of_time = spelling_of(time), of_limit = spelling_of(limit);
    if (of_time.ambiguous == of_limit.ambiguous)
        return;
    char mark = (char)(of_time.ambiguous ? of_time.group_mark : of_limit.group_mark);
    double longest_s, least_limit_s;
    struct error ignored;
    if (seconds_read(other_mark(mark), "", time, 0, &longest_s, &ignored) == 0 &&
        seconds_read(mark, "", limit, 0, &least_limit_s, &ignored) == 0 &&
        longest_s > MOST_OVERRUN * least_limit_s)
        note_decimal(evidence, (char)(of_time.ambiguous ? mark : other_mark(mark)));
}

static int gather_evidence(const char *const *cells, char separator, void *data,
                           struct error *error)
{
    (void)error;
    struct evidence *evidence = data;
    const char *first[] = {[SHEET_TIME] = "", [SHEET_TIME_LIMIT] = ""};
    evidence->separator = separator;
    for (size_t c = 0; c < evidence->count; c++) {
        enum sheet_content content = evidence->columns[c].content;
        if (content == SHEET_TEXT)
            continue;
        first[content] = *first[content] ? first[content] : cells[c];
        struct spelling spelling = spelling_of(cells[c]);
        evidence->has_comma |= spelling.group_mark == ',';
        note_decimal(evidence, spelling.decimal_mark);
        if (!spelling.ambiguous)
            note_decimal(evidence, other_mark(spelling.group_mark));
    }
    compare_with_limit(evidence, first[SHEET_TIME], first[SHEET_TIME_LIMIT]);
    return 0;
}

int seconds_find_mark(const char *path, const GString *text, const struct sheet_column *columns,
                      size_t count, char *decimal_mark, struct error *error)
{
    struct evidence evidence = {columns, .count = count};
    int r = sheet_read(path, text, columns, count, gather_evidence, &evidence, error);
    evidence.point |= evidence.separator == ',' && !evidence.comma && !evidence.has_comma;
    *decimal_mark = (char)(evidence.point == evidence.comma ? 0 : evidence.point ? '.' : ',');
    return r;
}

int seconds_read(char decimal_mark, const char *name, const char *text, double least_s,
                 double *seconds, struct error *error)
{
    struct spelling spelling = spelling_of(text);
    if (spelling.ambiguous && spelling.group_mark == decimal_mark)
        spelling.group_mark = 0;
    g_autoptr(GString) plain = g_string_new(NULL);
    bool in_fraction = false;
    for (const char *at = text; *at; at++) {
        in_fraction |= *at == spelling.decimal_mark;
        if (in_fraction || *at != spelling.group_mark)
            g_string_append_c(plain, *at == ',' ? '.' : *at);
    }
    if (spelling.ambiguous && !decimal_mark)
        return error_set(error, -EINVAL,
                         "%s: the %s in \"%s\" may group thousands or may be a decimal mark, and "
                         "the other times do not tell; write %s or %s0",
                         name, spelling.group_mark == '.' ? "point" : "comma", text, plain->str,
                         text);
    char *end;
    *seconds = g_ascii_strtod(plain->str, &end);
    if (end == plain->str || *end || !(*seconds >= least_s && *seconds <= 1e9))
        return error_set(error, -EINVAL, "%s: expected a number of seconds, not \"%.40s\"", name,
                         text);
    return 0;
}
