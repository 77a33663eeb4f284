#include "client/ctl/c/witness.h"

#include "base/file.h"
#include "base/property.h"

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

int witness_check_path(const char *path, struct error *error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return 0;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t length = file ? g_mapped_file_get_length(file) : 0;
    g_autoptr(GRegex) witness = g_regex_new("\\A\\s*<(?=.*?graphml).*?\"witness-type\"",
                                            G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    bool is_input =
        program_is_source(path) || program_is_definition(path) || g_str_has_suffix(path, ".h");
    if (length ? g_regex_match_full(witness, g_mapped_file_get_contents(file), (gssize)length, 0, 0,
                                    NULL, NULL)
               : file && !is_input)
        return 0;
    return error_set(error, -EEXIST, "--witness would overwrite %s, which is not a witness", path);
}

int witness_save(const char *path, const char *graphml, const struct program *program,
                 const Vsel__Check *check, struct error *error)
{
    const Vsel__Task *task = &program->task;
    const char *file = program->files->pdata[0];
    g_autoptr(GString) source = g_string_new(NULL);
    int r = file_read(file, G_MAXINT, source, error);
    int property = property_parse(check->property);
    if (r < 0 || property < 0)
        return r < 0 ? r
                     : error_set(error, -EPROTO, "the daemon named no property for the witness");

    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)source->str, source->len);
    g_autofree char *specification =
        specification_print((enum property)property, *task->function ? task->function : "main",
                            *task->error_function             ? task->error_function
                            : property == PROPERTY_ASSERTIONS ? "__assert_fail"
                                                              : PROPERTY_ERROR_FUNCTION);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    g_autoptr(GString) text = g_string_new(graphml);
    set_datum(text, "creationtime", time);
    set_datum(text, "architecture",
              g_ascii_strcasecmp(task->data_model, "ILP32") ? "64bit" : "32bit");
    set_datum(text, "programhash", hash);
    set_datum(text, "programfile", file);
    set_datum(text, "specification", g_strchomp(specification));
    set_datum(text, "producer", check->solver);
    set_datum(text, "sourcecodelang", "C");
    set_datum(text, "witness-type",
              g_str_equal(check->verdict, "true") ? "correctness_witness" : "violation_witness");

    g_autoptr(GError) failure = NULL;
    if (!g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE,
                                  0666, &failure))
        return error_set(error, -EIO, "cannot save the witness: %s", failure->message);
    return 0;
}
