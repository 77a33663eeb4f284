#include "base/property.h"

#include <errno.h>

enum { MAX_FORMULAS = 3, MAX_IDENTIFIER = 255 };

#define CALL "G ! call("

static const struct {
    const char *name;
    const char *formulas[MAX_FORMULAS];
} properties[PROPERTY_COUNT] = {
    [PROPERTY_UNREACH_CALL] = {"unreach-call", {CALL}},
    [PROPERTY_MEMSAFETY] = {"valid-memsafety",
                            {"G valid-free", "G valid-deref", "G valid-memtrack"}},
    [PROPERTY_NO_OVERFLOW] = {"no-overflow", {"G ! overflow"}},
    [PROPERTY_TERMINATION] = {"termination", {"F end"}},
    [PROPERTY_NO_DATA_RACE] = {"no-data-race", {"G ! data-race"}},
    [PROPERTY_MEMCLEANUP] = {"valid-memcleanup", {"G valid-memcleanup"}},
    [PROPERTY_ASSERTIONS] = {"assertions", {NULL}},
    [PROPERTY_DEFINED] = {"no-undefined-behaviour", {NULL}},
    [PROPERTY_VALID_ACCESS] = {"valid-access", {NULL}},
    [PROPERTY_CONTRACTS] = {"contracts", {NULL}},
};

const char *property_name(enum property property)
{
    return properties[property].name;
}

int property_parse(const char *name)
{
    g_autofree char *dashed = g_strdelimit(g_strdup(name), "_ ", '-');
    if (g_ascii_strcasecmp(dashed, "no-undefined-behavior") == 0)
        return PROPERTY_DEFINED;
    for (int i = 0; i < PROPERTY_COUNT; i++)
        if (g_ascii_strcasecmp(dashed, properties[i].name) == 0)
            return i;
    return -EINVAL;
}

bool is_c_identifier(const char *text)
{
    return strlen(text) <= MAX_IDENTIFIER &&
           g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_$]*\\z", text, G_REGEX_RAW, 0);
}

static char *squeezed(const char *text)
{
    GString *out = g_string_new(NULL);
    for (; *text; text++)
        if (!g_ascii_isspace(*text))
            g_string_append_c(out, *text);
    g_string_replace(out, "\xef\xbb\xbf", "", 0);
    g_string_replace(out, "\xc2\xa0", "", 0);
    return g_string_free(out, FALSE);
}

/* Every line must name the same function. */
static bool agree(char **known, char *name)
{
    bool same = !*known || g_str_equal(*known, name);
    g_free(*known);
    *known = name;
    return same && is_c_identifier(name);
}

/* `seen` has a bit for each formula of each property. */
static int take_line(const char *line, unsigned *seen, struct specification *out,
                     struct error *error)
{
    g_autoptr(GRegex) shape = g_regex_new(
        "^CHECK\\(init\\((\\w+)\\(\\)\\),LTL\\((?|(G!call\\()(\\w+)\\(\\)\\)|(.+))\\)\\)$",
        G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_ascii_strncasecmp(line, "COVER(", strlen("COVER(")) == 0)
        return error_set(error, -ENOTSUP, "it asks for test coverage, not for a verdict");
    if (!g_regex_match(shape, line, 0, &match))
        return error_set(error, -EINVAL, "expected CHECK( init(main()), LTL(...) )");
    if (!agree(&out->entry, g_match_info_fetch(match, 1)))
        return error_set(error, -EINVAL, "expected one entry function in all lines");

    g_autofree char *formula = g_match_info_fetch(match, 2);
    for (unsigned p = 0; p < PROPERTY_COUNT; p++) {
        for (unsigned f = 0; f < MAX_FORMULAS && properties[p].formulas[f]; f++) {
            g_autofree char *known = squeezed(properties[p].formulas[f]);
            if (g_ascii_strcasecmp(known, formula) != 0)
                continue;
            if (p == PROPERTY_UNREACH_CALL &&
                (g_match_info_get_match_count(match) < 4 ||
                 !agree(&out->error_function, g_match_info_fetch(match, 3))))
                return error_set(error, -EINVAL, "expected one error function in all lines");
            seen[p] |= 1U << f;
            out->properties |= 1U << p;
            return 0;
        }
    }
    return error_set(error, -ENOTSUP, "vsel does not check the formula %.100s", formula);
}

int specification_parse(const char *path, const char *text, struct specification *out,
                        struct error *error)
{
    *out = (struct specification){0};
    unsigned seen[PROPERTY_COUNT] = {0};
    g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", text, G_REGEX_RAW, 0);
    for (size_t i = 0; lines[i]; i++) {
        g_autofree char *line = squeezed(lines[i]);
        int r = !*line || *line == '#' || g_str_has_prefix(line, "//")
                    ? 0
                    : take_line(line, seen, out, error);
        if (r < 0)
            return error_set(error, r, "%s:%zu: %s", path, i + 1, error->message);
    }
    if (!out->properties)
        return error_set(error, -EINVAL, "%s has no line CHECK( init(main()), LTL(...) )", path);
    if (seen[PROPERTY_MEMSAFETY] && seen[PROPERTY_MEMSAFETY] != (1U << MAX_FORMULAS) - 1)
        return error_set(error, -ENOTSUP,
                         "%s: valid-free, valid-deref and valid-memtrack are only checked together",
                         path);
    return 0;
}

void specification_done(struct specification *specification)
{
    g_free(specification->entry);
    g_free(specification->error_function);
}

char *specification_print(enum property property, const char *entry, const char *error_function)
{
    if (property == PROPERTY_UNREACH_CALL || property == PROPERTY_ASSERTIONS)
        return g_strdup_printf("CHECK( init(%s()), LTL(" CALL "%s())) )\n", entry, error_function);
    GString *text = g_string_new(NULL);
    for (unsigned f = 0; f < MAX_FORMULAS && properties[property].formulas[f]; f++)
        g_string_append_printf(text, "CHECK( init(%s()), LTL(%s) )\n", entry,
                               properties[property].formulas[f]);
    return g_string_free(text, FALSE);
}
