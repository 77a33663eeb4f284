#include "c/trace.h"

#include "c/evidence.h"
#include "c/execution.h"

/* A value is given as a whole number, or by its bits in parentheses after anything else. */
static bool read_value(const char *text, uint32_t bytes, uint64_t *value)
{
    const char *bits = strrchr(text, '(');
    unsigned count = 0;
    *value = 0;
    while (bits && *++bits && strchr("01 ", *bits)) {
        *value = *bits == ' ' ? *value : *value << 1 | (*bits == '1');
        count += *bits != ' ';
    }
    if (count == 8 * bytes)
        return true;
    char *end;
    *value = g_ascii_strtoull(text, &end, 10);
    return end > text && !*end;
}

char *c_trace_inputs(const struct c_task *task, const struct verifier *verifier, const char *trace)
{
    GString *inputs = g_string_new(NULL);
    const GRegex *regex = verifier->patterns[OUTPUT_INPUT].regex;
    g_autoptr(GMatchInfo) match = NULL;
    for (bool more = regex && g_regex_match(regex, trace, 0, &match); more;
         more = g_match_info_next(match, NULL)) {
        g_autofree char *digits = g_match_info_fetch(match, 1),
                        *text = g_match_info_fetch(match, 2);
        if (!digits || !text)
            continue;
        uint64_t number = g_ascii_strtoull(digits, NULL, 10), value;
        const struct c_site *site = c_site_at(&task->sites, (uint32_t)number);
        if (!site || site->kind > C_SITE_VARIABLE ||
            (site->shape == C_SHAPE_ARRAY) != (number >> C_POSITION_SHIFT > 0))
            continue;
        uint32_t bytes = site->shape == C_SHAPE_ARRAY ? site->bytes / site->count : site->bytes;
        if (!read_value(text, bytes, &value))
            continue;
        g_string_append_printf(inputs, "%" G_GUINT64_FORMAT " ", number);
        for (size_t i = 0; i < bytes; i++, value >>= 8)
            g_string_append_printf(inputs, "%02x", (unsigned)(value & 0xff));
        g_string_append_c(inputs, '\n');
    }
    return g_string_free(inputs, FALSE);
}

/* A line without its file is of use only if the trace stays within one file. */
static void add_path(const GRegex *places, const char *trace, GString *evidence)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *only_file = NULL;
    bool has_several = false;
    g_autoptr(GMatchInfo) match = NULL;
    for (bool more = g_regex_match(places, trace, 0, &match); more;
         more = g_match_info_next(match, NULL)) {
        g_autofree char *file = g_match_info_fetch(match, 1), *line = g_match_info_fetch(match, 2);
        if (!file || !line)
            continue;
        if (c_source_is_alias(file) && !only_file)
            only_file = g_strdup(file);
        has_several |= *file && g_strcmp0(file, only_file) != 0;
        if (!*file || c_source_is_alias(file))
            g_ptr_array_add(path, g_strconcat(file, ":", line, NULL));
    }
    for (size_t i = path->len - MIN(path->len, C_MAX_LISTED_STEPS); i < path->len; i++) {
        const char *step = path->pdata[i];
        g_autofree char *place =
            g_strconcat(*step == ':' && only_file ? only_file : "", step, NULL);
        if (*step != ':' || (only_file && !has_several))
            c_evidence_add_step(evidence, place);
    }
}

void c_trace_add_evidence(const struct c_task *task, const struct verifier *verifier,
                          const char *trace, GString *evidence)
{
    g_autofree char *inputs = c_trace_inputs(task, verifier, trace);
    char *rest = inputs;
    for (size_t count = 0; *rest && count < C_MAX_LISTED_INPUTS; count++) {
        char *line = strsep(&rest, "\n");
        const struct c_site *site = c_site_at(&task->sites, g_ascii_strtoull(line, &line, 10));
        c_evidence_add_input(evidence, site, line + 1);
    }
    g_string_append(evidence, *rest ? "more\n" : "");
    if (verifier->patterns[OUTPUT_LINES].regex)
        add_path(verifier->patterns[OUTPUT_LINES].regex, trace, evidence);
}
