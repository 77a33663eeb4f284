#include "client/ctl/c/harness_copy.h"

#include "base/file.h"

#include <errno.h>

/* Each use of a macro has a value for each time that the run has come there. */
static const char helpers[] =
    "static const char *input_bytes_;\n"
    "static void *fill_input_(void *to, __SIZE_TYPE__ size)\n"
    "{\n"
    "    for (unsigned char *at = to; size-- && *input_bytes_; at++)\n"
    "        for (int half = 0; half < 2; half++, input_bytes_++)\n"
    "            *at = (half ? *at * 16 : 0) + *input_bytes_ - (*input_bytes_ > '9' ? 'a' - 10 : "
    "'0');\n"
    "    return to;\n"
    "}\n"
    "static void *malloc_input_(__SIZE_TYPE__ size) { return fill_input_(__builtin_malloc(size), "
    "size); }\n"
    "#define NEXT_INPUT(...) ({ \\\n"
    "    static const char *const values_[] = {__VA_ARGS__}; \\\n"
    "    static unsigned turn_; \\\n"
    "    input_bytes_ = turn_ < sizeof values_ / sizeof *values_ ? values_[turn_++] : \"\"; })\n"
    "#define SET_INPUT(variable, ...) (NEXT_INPUT(__VA_ARGS__), fill_input_((void *)&variable, "
    "sizeof variable))\n"
    "#define MALLOC_INPUT(...) (NEXT_INPUT(__VA_ARGS__), malloc_input_)\n\n";

static bool is_block(const Vsel__Input *input)
{
    return g_str_equal(input->role, "block");
}

bool harness_copy_is_needed_for(const Vsel__Input *input)
{
    return g_str_equal(input->role, "variable") || is_block(input);
}

static bool are_of_one_site(const Vsel__Input *one, const Vsel__Input *other)
{
    return g_str_equal(one->role, other->role) && one->place->line == other->place->line &&
           g_str_equal(one->name, other->name);
}

/* Adds a statement after a variable's declaration, or replaces the line's only word `malloc`. */
static bool set_input(GString *source, const Vsel__Check *check, const Vsel__Input *input)
{
    const char *line = source->str;
    for (uint32_t number = 1; line && number < input->place->line; number++)
        line = (line = strchr(line, '\n')) ? line + 1 : NULL;
    g_autofree char *pattern =
        is_block(input) ? g_strdup("\\A(?>.*?(\\bmalloc)(?=\\s*\\())(?!.*\\bmalloc\\s*\\()")
                        : g_strdup_printf("\\A.*?\\b\\Q%s\\E\\b[^;(){]*;()", input->name);
    g_autoptr(GRegex) place = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int begin, end;
    if (!line || !g_regex_match(place, line, 0, &match) ||
        !g_match_info_fetch_pos(match, 1, &begin, &end))
        return false;
    g_autoptr(GString) values = g_string_new(NULL);
    for (size_t i = 0; i < check->n_inputs; i++)
        if (are_of_one_site(input, check->inputs[i]))
            g_string_append_printf(values, "%s\"%s\"", values->len ? ", " : "",
                                   check->inputs[i]->bytes);
    g_autofree char *code = is_block(input)
                                ? g_strdup_printf("MALLOC_INPUT(%s)", values->str)
                                : g_strdup_printf(" SET_INPUT(%s, %s);", input->name, values->str);
    gssize offset = line - source->str + begin;
    g_string_insert(g_string_erase(source, offset, end - begin), offset, code);
    return true;
}

/* Blocks come last, because the code for them would hide a declaration on the same line. */
static int set_inputs(GString *source, const char *file, const Vsel__Check *check, bool blocks,
                      struct error *error)
{
    g_autofree char *whole = g_canonicalize_filename(file, NULL);
    for (size_t i = 0; i < check->n_inputs; i++) {
        const Vsel__Input *input = check->inputs[i];
        size_t first = 0;
        while (!are_of_one_site(input, check->inputs[first]))
            first++;
        g_autofree char *declared_in = g_canonicalize_filename(input->place->file, NULL);
        if (harness_copy_is_needed_for(input) && is_block(input) == blocks && first == i &&
            !(g_str_equal(declared_in, whole) && set_input(source, check, input)))
            return error_set(error, -ENOTSUP,
                             "no test was written: it could not set the %s %s at %s:%u",
                             blocks ? "block from" : "variable", input->name, input->place->file,
                             input->place->line);
    }
    return 0;
}

int harness_copy_append(GString *out, const char *file, const Vsel__Check *check,
                        struct error *error)
{
    g_autoptr(GString) source = g_string_new(NULL);
    int r = file_read(file, G_MAXINT, source, error);
    r = r < 0 ? r : set_inputs(source, file, check, false, error);
    r = r < 0 ? r : set_inputs(source, file, check, true, error);
    g_string_append_printf(out, "%s%s\n", helpers, source->str);
    return r;
}
