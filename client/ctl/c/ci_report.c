#include "client/ctl/c/ci_report.h"

#include "base/outcome.h"
#include "build_config.h"
#include "client/ctl/c/counterexample.h"
#include "client/ctl/print.h"

void ci_report_init(struct ci_report *report)
{
    *report = (struct ci_report){json_array(), .cases = g_string_new(NULL)};
}

void ci_report_done(struct ci_report *report)
{
    json_decref(report->results);
    g_string_free(report->cases, TRUE);
}

/* Services find a file in the repository only by a path relative to the checkout. */
static json_t *location_of(const char *file, uint32_t line)
{
    g_autofree char *whole = g_canonicalize_filename(file, NULL), *folder = g_get_current_dir();
    bool is_inside = g_str_has_prefix(whole, folder) && whole[strlen(folder)] == '/';
    g_autofree char *uri = is_inside ? g_uri_escape_string(whole + strlen(folder) + 1, "/", FALSE)
                                     : g_filename_to_uri(whole, NULL, NULL);
    return json_pack("{s{s{ss} s{sI}}}", "physicalLocation", "artifactLocation", "uri", uri,
                     "region", "startLine", (json_int_t)MAX(line, 1));
}

static json_t *flows_of(const Vsel__Check *check)
{
    if (!check->n_path)
        return NULL;
    json_t *steps = json_array();
    for (size_t i = 0; i < check->n_path; i++)
        json_array_append_new(
            steps,
            json_pack("{so}", "location", location_of(check->path[i]->file, check->path[i]->line)));
    return json_pack("[{s[{so}]}]", "threadFlows", "locations", steps);
}

/* Some services show every result as an alert, so a sound proof gets none. */
static void add_result(struct ci_report *report, const char *path, const Vsel__Check *check,
                       int verdict, const char *text)
{
    if (verdict == VERDICT_TRUE && !check->vacuous)
        return;
    const char *rule = verdict == VERDICT_FALSE ? check->property
                       : check->vacuous         ? "vacuous"
                                                : check->verdict;
    bool is_warning = verdict == VERDICT_TRUE || verdict == VERDICT_UNKNOWN;
    json_array_append_new(report->results,
                          json_pack("{ss ss s{ss} s[o] so* s{ss ss}}", "ruleId", rule, "level",
                                    is_warning ? "warning" : "error", "message", "text", text,
                                    "locations",
                                    location_of(check->violated_line ? check->violated_file : path,
                                                check->violated_line),
                                    "codeFlows", flows_of(check), "properties", "solver",
                                    check->solver, "checked", check->checked));
}

/* XML and JSON take only UTF-8, and XML no control characters. */
static char *cleaned(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *plain = g_string_new(NULL);
    print_plain(plain, valid, strlen(valid));
    return g_string_free(plain, FALSE);
}

static void add_case(struct ci_report *report, const char *path, const Vsel__Check *check,
                     int verdict, const char *text)
{
    const char *element = verdict == VERDICT_TRUE    ? "system-out"
                          : verdict == VERDICT_FALSE ? "failure"
                                                     : "error";
    g_autofree char *name = cleaned(path), *first_line = g_strndup(text, strcspn(text, "\n"));
    g_autofree char *start = g_markup_printf_escaped(
        "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">\n      <%s",
        *check->property ? check->property : "input", name, check->wall_s, element);
    g_autofree char *attributes =
        g_markup_printf_escaped(" type=\"%s\" message=\"%s\"", check->verdict, first_line);
    g_autofree char *end = g_markup_printf_escaped(">%s</%s>\n    </testcase>\n", text, element);
    g_string_append_printf(report->cases, "%s%s%s", start,
                           verdict == VERDICT_TRUE ? "" : attributes, end);
    report->count++;
    report->failures += verdict == VERDICT_FALSE;
    report->errors += verdict != VERDICT_TRUE && verdict != VERDICT_FALSE;
    report->wall_s += check->wall_s;
}

void ci_report_add(struct ci_report *report, const char *path, const Vsel__Check *check)
{
    int verdict = verdict_parse(check->verdict);
    g_autoptr(GString) said = g_string_new(NULL);
    if (verdict == VERDICT_FALSE)
        counterexample_print(check, said);
    if (!said->len)
        g_string_printf(said, "%s: %s%s%s\n", path, check->verdict, *check->reason ? ": " : "",
                        check->reason);
    counterexample_print_remarks(path, check, said);
    g_autofree char *text = g_strchomp(cleaned(said->str));
    add_result(report, path, check, verdict, text);
    add_case(report, path, check, verdict, text);
}

void ci_report_print_sarif(const struct ci_report *report, GString *out)
{
    print_json_indented(out, json_pack("{ss ss s[{s{s{ss ss}} sO}]}", "$schema",
                                       "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                                       "schemas/sarif-schema-2.1.0.json",
                                       "version", "2.1.0", "runs", "tool", "driver", "name", "vsel",
                                       "version", VSEL_VERSION, "results", report->results));
}

void ci_report_print_junit(const struct ci_report *report, GString *out)
{
    g_string_append_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"vsel\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n"
        "%s  </testsuite>\n</testsuites>\n",
        report->count, report->failures, report->errors, report->wall_s, report->cases->str);
}
