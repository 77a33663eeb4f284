#include "client/ctl/c/counterexample.h"

#include "client/ctl/print.h"

enum { MAX_STATEMENT_LINES = 8, MAX_STATEMENT_BYTES = 400, SHOWN_INPUTS = 20, SHOWN_STEPS = 24 };

char *counterexample_statement(const char *file, uint32_t line)
{
    g_autoptr(GMappedFile) mapped =
        g_file_test(file, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(file, FALSE, NULL) : NULL;
    const char *at = mapped ? g_mapped_file_get_contents(mapped) : NULL;
    if (!at || !line)
        return g_strdup("");
    const char *end = at + g_mapped_file_get_length(mapped);
    for (; at < end && line > 1; at++)
        line -= *at == '\n';
    g_autoptr(GString) text = g_string_new(NULL);
    for (int depth = 0, lines = 0; at < end && text->len < MAX_STATEMENT_BYTES; at++) {
        depth += (*at == '(') - (*at == ')');
        if (*at == '\n' && (depth <= 0 || ++lines == MAX_STATEMENT_LINES))
            break;
        if (!g_ascii_isspace(*at))
            g_string_append_c(text, *at);
        else if (text->len && text->str[text->len - 1] != ' ')
            g_string_append_c(text, ' ');
    }
    return g_strchomp(g_utf8_make_valid(text->str, -1));
}

char *counterexample_headline(const Vsel__Check *check)
{
    if (*check->fault)
        return g_strdup(check->fault);
    bool is_assertion =
        g_str_equal(check->property, "assertions") || g_str_equal(check->property, "contracts");
    return g_strconcat(is_assertion ? "an assertion" : check->property, " is violated here", NULL);
}

static void print_inputs(const Vsel__Check *check, GString *out)
{
    for (size_t i = 0; i < MIN(check->n_inputs, SHOWN_INPUTS); i++) {
        const Vsel__Input *input = check->inputs[i];
        if (!i || input->repeats != check->inputs[i - 1]->repeats)
            g_string_append(out,
                            input->repeats ? "  inputs that repeat forever:\n" : "  inputs:\n");
        g_string_append_printf(
            out, "    %s:%u: %s%s = %s\n", input->place->file, input->place->line, input->name,
            g_str_equal(input->role, "call") || g_str_equal(input->role, "block") ? "()" : "",
            input->value);
    }
    if (check->n_inputs > SHOWN_INPUTS || check->more_inputs)
        g_string_append_printf(out, "    and more; --json lists the first %zu\n", check->n_inputs);
}

static void print_path(const Vsel__Check *check, GString *out)
{
    size_t first = check->n_path - MIN(check->n_path, SHOWN_STEPS);
    g_autoptr(GString) path = g_string_new(first ? "path: ..." : "path:");
    for (size_t i = first; i < check->n_path; i++) {
        const Vsel__Place *step = check->path[i];
        if (i > first && g_str_equal(step->file, check->path[i - 1]->file))
            g_string_append_printf(path, ", %u", step->line);
        else
            g_string_append_printf(path, "%s %s:%u", i > first ? "," : "", step->file, step->line);
    }
    if (check->n_path)
        print_wrapped(out, 2, 4, path->str);
}

void counterexample_print(const Vsel__Check *check, GString *out)
{
    g_autofree char *headline = counterexample_headline(check);
    g_autofree char *statement =
        counterexample_statement(check->violated_file, check->violated_line);
    if (check->violated_line)
        g_string_append_printf(out, "%s:%u: %s\n", check->violated_file, check->violated_line,
                               headline);
    if (*statement)
        g_string_append_printf(out, "    %s\n", statement);
    print_inputs(check, out);
    print_path(check, out);
    if (g_str_equal(check->checked, "execution"))
        g_string_append(out, "  confirmed by running the program\n");
}

void counterexample_print_remarks(const char *path, const Vsel__Check *check, GString *out)
{
    if (check->vacuous)
        g_string_append_printf(
            out, "%s: the proof is vacuous: no execution satisfies the program's assumptions\n",
            path);
    if (check->safe_iterations)
        g_string_append_printf(out,
                               "%s: there is no violation unless a loop or a recursion goes round "
                               "more than %u time%s\n",
                               path, check->safe_iterations, check->safe_iterations > 1 ? "s" : "");
    bool holds = g_str_equal(check->verdict, "true");
    if (!check->n_assumed_contracts || !*check->solver)
        return;
    g_string_append_printf(out, "%s: %s the contracts of ", path,
                           holds ? "the proof assumes"
                                 : "a contract may be too weak; --inline replaces any of");
    for (size_t i = 0; i < check->n_assumed_contracts; i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "", check->assumed_contracts[i]);
    g_string_append_c(out, '\n');
}
