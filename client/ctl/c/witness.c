#include "client/ctl/c/witness.h"

#include "base/file.h"
#include "base/property.h"
#include "build_config.h"
#include "client/ctl/c/counterexample.h"
#include "client/ctl/c/saving.h"
#include "client/ctl/print.h"

#include <errno.h>

/* Inserts `with` before or after the first match. An empty `with` deletes the match. */
static void replace(GString *text, const char *pattern, const char *with, bool before)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start, end;
    if (!g_regex_match(regex, text->str, 0, &match) ||
        !g_match_info_fetch_pos(match, 0, &start, &end))
        return;
    if (!*with)
        g_string_erase(text, start, end - start);
    g_string_insert(text, before ? start : *with ? end : start, with);
}

static void set_datum(GString *text, const char *key, const char *value)
{
    static const char graph[] = "<graph\\b[^>]*>";
    g_autofree char *old = g_strdup_printf("\\s*<data key=\"%s\"(/>|>[^<]*</data>)", key);
    g_autofree char *valid = g_utf8_make_valid(value, -1);
    g_autofree char *datum =
        g_markup_printf_escaped("\n    <data key=\"%s\">%s</data>", key, valid);
    g_autofree char *id = g_strdup_printf("id=\"%s\"", key);
    g_autofree char *declaration = g_strdup_printf(
        "<key %s attr.name=\"%s\" attr.type=\"string\" for=\"graph\"/>\n  ", id, key);
    replace(text, old, "", false);
    if (!strstr(text->str, id))
        replace(text, graph, declaration, true);
    replace(text, graph, datum, false);
}

static int hash_file(const char *path, char **hash, struct error *error)
{
    g_autoptr(GString) source = g_string_new(NULL);
    int r = file_read(path, G_MAXINT, source, error);
    *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)source->str, source->len);
    return r;
}

/* Of the check's first property. */
static int specify(const Vsel__Task *task, const Vsel__Check *check, char **out,
                   struct error *error)
{
    g_autofree char *name = g_strndup(check->property, strcspn(check->property, ","));
    int property = property_parse(name);
    if (property < 0)
        return error_set(error, -EPROTO, "the daemon named no property for the witness");
    *out = g_strchomp(
        specification_print((enum property)property, *task->function ? task->function : "main",
                            *task->error_function             ? task->error_function
                            : property == PROPERTY_ASSERTIONS ? "__assert_fail"
                                                              : PROPERTY_ERROR_FUNCTION));
    return **out ? 0
                 : error_set(error, -ENOTSUP, "no witness was written: SV-COMP has no property %s",
                             name);
}

static char *time_now(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
}

static bool is_ilp32(const Vsel__Task *task)
{
    return g_ascii_strcasecmp(task->data_model, "ILP32") == 0;
}

int witness_save_graphml(const char *path, const char *graphml, const struct program *program,
                         const Vsel__Check *check, struct error *error)
{
    const char *file = program->files->pdata[0];
    g_autofree char *hash = NULL, *specification = NULL, *time = time_now();
    int r = hash_file(file, &hash, error);
    if (r < 0 || (r = specify(&program->task, check, &specification, error)) < 0)
        return r;
    g_autoptr(GString) text = g_string_new(graphml);
    set_datum(text, "creationtime", time);
    set_datum(text, "architecture", is_ilp32(&program->task) ? "32bit" : "64bit");
    set_datum(text, "programhash", hash);
    set_datum(text, "programfile", file);
    set_datum(text, "specification", specification);
    set_datum(text, "producer", check->solver);
    set_datum(text, "sourcecodelang", "C");
    set_datum(text, "witness-type",
              g_str_equal(check->verdict, "true") ? "correctness_witness" : "violation_witness");
    return saving_write(path, text, error);
}

static json_t *segment(const char *type, const char *file, uint32_t line, json_t *constraint)
{
    return json_pack("{s[{s{ss ss s{ss sI} so*}}]}", "segment", "waypoint", "type", type, "action",
                     "follow", "location", "file_name", file, "line", (json_int_t)line,
                     "constraint", constraint);
}

/* A waypoint without a column means the first call of its line. And the values of a verifier's
 * trace may have gaps, so only those of a real run are given. */
static json_t *list_segments(const Vsel__Check *check)
{
    json_t *segments = json_array();
    for (size_t i = 0; g_str_equal(check->checked, "execution") && i < check->n_inputs; i++) {
        const Vsel__Input *input = check->inputs[i];
        g_autofree char *line = counterexample_statement(input->place->file, input->place->line);
        const char *call = strstr(line, "nondet_");
        if (!g_str_equal(input->role, "call") || !call || strstr(call + 1, "nondet_") ||
            g_ascii_isalpha(input->value[*input->value == '-']))
            continue;
        json_array_append_new(segments,
                              segment("function_return", input->place->file, input->place->line,
                                      json_pack("{ss+ ss}", "value", "\\result == ", input->value,
                                                "format", "acsl_expression")));
    }
    json_array_append_new(segments,
                          segment("target", check->violated_file, check->violated_line, NULL));
    return segments;
}

int witness_save_yaml(const char *path, const struct program *program, const Vsel__Check *check,
                      struct error *error)
{
    bool holds = g_str_equal(check->verdict, "true");
    if (!holds && (!check->violated_line || g_str_equal(check->property, "termination") ||
                   g_str_equal(check->property, "no-data-race")))
        return error_set(error, -ENOTSUP,
                         "no witness was written: format 2.0 cannot describe this violation");
    g_autofree char *specification = NULL, *time = time_now(), *uuid = g_uuid_string_random();
    int r = specify(&program->task, check, &specification, error);
    json_auto_t *files = json_array(), *hashes = json_object();
    for (size_t i = 0; r == 0 && i < program->files->len; i++) {
        g_autofree char *hash = NULL, *name = g_utf8_make_valid(program->files->pdata[i], -1);
        r = hash_file(program->files->pdata[i], &hash, error);
        json_array_append_new(files, json_string(name));
        json_object_set_new(hashes, name, json_string(hash));
    }
    if (r < 0)
        return r;
    /* JSON is YAML too. */
    g_autoptr(GString) text = g_string_new(NULL);
    print_json_indented(
        text, json_pack("[{ss s{ss ss ss s{ss ss} s{sO sO ss ss ss}} so}]", "entry_type",
                        holds ? "invariant_set" : "violation_sequence", "metadata",
                        "format_version", "2.0", "uuid", uuid, "creation_time", time, "producer",
                        "name", "vsel", "version", VSEL_VERSION, "task", "input_files", files,
                        "input_file_hashes", hashes, "specification", specification, "data_model",
                        is_ilp32(&program->task) ? "ILP32" : "LP64", "language", "C", "content",
                        holds ? json_array() : list_segments(check)));
    return saving_write(path, text, error);
}
