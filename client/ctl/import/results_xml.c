#include "client/ctl/import/results_xml.h"

#include "base/property.h"

#include <errno.h>
#include <expat.h>

/* Newer expats deprecate XML_GetCurrentLineNumber for a function that older ones lack. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { PIECE_BYTES = 64 * 1024 };

struct reader {
    XML_Parser parser;
    struct results *results;
    struct error *error;
    int result;
    size_t runs;

    GStringChunk *texts;
    struct result_row tool; /* what all the file's runs share */
    struct result_row row;  /* the open <run>; `input` is NULL outside one */
    bool has_status;
    const char *category;
};

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (g_str_equal(attributes[0], name))
            return attributes[1];
    return "";
}

static const char *keep(struct reader *reader, const char *text)
{
    return g_string_chunk_insert_const(reader->texts, text);
}

static void fail(struct reader *reader, int result)
{
    reader->result = result;
    XML_StopParser(reader->parser, XML_FALSE);
}

/* Parses a time such as "1.5s", "900 s" or "15 min". Returns -1 for anything else. */
static double seconds_in(const char *text)
{
    char *unit;
    double value = g_ascii_strtod(text, &unit);
    if (unit == text || !(value >= 0 && value <= 1e9))
        return -1;
    unit += *unit == ' ';
    return value * (g_str_has_prefix(unit, "min") ? 60 : *unit == 'h' ? 3600 : 1);
}

/* Names the solver after BenchExec's benchmark and run definition. In SV-COMP a run definition is a
 * property, so it is left out of the name. Elsewhere it is a configuration of the tool. */
static void take_tool(struct reader *reader, const char **attributes)
{
    const char *benchmark = attribute(attributes, "benchmarkname");
    const char *name = attribute(attributes, "name"), *block = attribute(attributes, "block");
    size_t length = strlen(name);
    if (*block && g_str_has_suffix(name, block))
        length -= MIN(length, strlen(block) + 1);
    g_autofree char *definition = g_strndup(name, length);
    if (g_regex_match_simple("^sv-?comp", definition, G_REGEX_CASELESS, 0))
        *definition = '\0';
    g_autofree char *solver = g_strconcat(*benchmark ? benchmark : attribute(attributes, "tool"),
                                          *definition ? "." : "", definition, NULL);
    double limit_s = seconds_in(attribute(attributes, "timelimit"));
    reader->tool = (struct result_row){.family = "",
                                       .solver = keep(reader, solver),
                                       .version = keep(reader, attribute(attributes, "version")),
                                       .wall_s = -1,
                                       .cpu_s = -1,
                                       .limit_s = limit_s > 0 ? limit_s : RESULTS_TASK_LIMIT_S,
                                       .limit_stated = limit_s > 0};
}

static const char *property_in(const char *listed)
{
    static const char *const for_scripts[] = {"", "sat", NULL};
    if (strstr(listed, "valid-deref") && strstr(listed, "valid-free") &&
        strstr(listed, "valid-memtrack"))
        return property_name(PROPERTY_MEMSAFETY);
    return g_strv_contains(for_scripts, listed) ? "" : listed;
}

/* "false(unreach-call)" is false. */
static enum verdict verdict_in(const char *text)
{
    g_autofree char *word = g_strndup(text, strcspn(text, "( "));
    int verdict = verdict_parse(word);
    return verdict > 0 && verdict_is_decided((enum verdict)verdict) ? (enum verdict)verdict
                                                                    : VERDICT_UNKNOWN;
}

/* An answer counts as the tool gave it, even if a validator rejected its witness. */
static enum run_status status_in(const char *text)
{
    const char *inner = strchr(text, '(');
    if (inner && (g_str_has_prefix(text, "witness ") || g_str_has_prefix(text, "invalid task")))
        text = inner + 1;
    g_autofree char *word = g_strndup(text, strcspn(text, "() "));
    int status = run_status_parse(word);
    if (g_str_has_prefix(text, "OUT OF "))
        return RUN_MEMOUT;
    return status < 0 || status == RUN_CENSORED ? RUN_ERROR : (enum run_status)status;
}

static void XMLCALL on_start(void *data, const char *element, const char **attributes)
{
    struct reader *reader = data;
    struct result_row *row = &reader->row;
    if (g_str_equal(element, "result")) {
        take_tool(reader, attributes);
    } else if (g_str_equal(element, "run") && reader->tool.solver) {
        *row = reader->tool;
        row->input = keep(reader, attribute(attributes, "name"));
        row->property = keep(reader, property_in(attribute(attributes, "properties")));
        row->expected = verdict_in(attribute(attributes, "expectedVerdict"));
        reader->has_status = false;
        reader->category = "";
    } else if (g_str_equal(element, "column") && row->input) {
        const char *title = attribute(attributes, "title"), *value = attribute(attributes, "value");
        if (g_str_equal(title, "status") && (reader->has_status = *value))
            row->status = status_in(value);
        else if (g_str_equal(title, "cputime"))
            row->cpu_s = seconds_in(value);
        else if (g_str_equal(title, "category"))
            reader->category = keep(reader, value);
    }
}

/* Older files have no expected verdict, only whether the answer was right. */
static enum verdict expected_by(const char *category, enum verdict answer)
{
    if (g_str_equal(category, "wrong"))
        return verdict_opposite(answer);
    return g_str_has_prefix(category, "correct") ? answer : VERDICT_UNKNOWN;
}

static void XMLCALL on_end(void *data, const char *element)
{
    struct reader *reader = data;
    struct result_row row = reader->row;
    if (!g_str_equal(element, "run") || !row.input)
        return;
    reader->row.input = NULL;
    if (!reader->has_status)
        return;
    if (!row.expected)
        row.expected = expected_by(reader->category, run_status_verdict(row.status));
    reader->runs++;
    int r = *row.input && *row.solver
                ? results_add(reader->results, &row, reader->error)
                : error_set(reader->error, -EINVAL,
                            "each run needs a name, and the file must name a tool");
    if (r < 0)
        fail(reader, r);
}

static int parse(struct reader *reader, const char *bytes, size_t length)
{
    if (XML_Parse(reader->parser, bytes, (int)length, XML_TRUE) == XML_STATUS_OK)
        return 0;
    return reader->result < 0 ? reader->result
                              : error_set(reader->error, -EINVAL, "not valid XML: %s",
                                          XML_ErrorString(XML_GetErrorCode(reader->parser)));
}

bool results_are_xml(const GString *bytes)
{
    const char *start = bytes->str + strspn(bytes->str, "\xef\xbb\xbf \t\r\n");
    return g_str_has_prefix(start, "<?xml") || g_str_has_prefix(start, "<result");
}

int results_parse_xml(const char *path, const GString *bytes, struct results *results,
                      struct error *error)
{
    struct reader reader = {XML_ParserCreate(NULL), results, error,
                            .texts = g_string_chunk_new(PIECE_BYTES)};
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    int r = parse(&reader, bytes->str, bytes->len);
    if (r < 0)
        error_describe(error, "%s:%lu: %s", path, XML_GetCurrentLineNumber(reader.parser),
                       error->message);
    else if (!reader.runs)
        r = error_set(error, -EINVAL, "%s has no run with a result, as BenchExec writes them",
                      path);
    XML_ParserFree(reader.parser);
    g_string_chunk_free(reader.texts);
    return r;
}
