#include "c/evidence.h"

#include "c/sites.h"

#include <inttypes.h>
#include <sodium.h>

GString *c_evidence_new(const char *place, const char *fault)
{
    g_autofree char *one_line = g_strdelimit(g_strdup(place ? place : ""), "\t\n", ' ');
    GString *evidence = g_string_append_c(g_string_new(one_line), '\n');
    if (fault)
        g_string_append_printf(evidence, "fault\t%.*s\n", (int)strcspn(fault, "\t\n"), fault);
    return evidence;
}

static void append_value(GString *out, const struct c_site *site, const uint8_t *bytes,
                         size_t length)
{
    if (site->shape == C_SHAPE_ARRAY) {
        g_string_append_c(out, '"');
        for (size_t i = 0; i < length; i++) {
            bool is_plain = g_ascii_isprint(bytes[i]) && !strchr("\"\\?", bytes[i]);
            g_string_append_printf(out, is_plain ? "%c" : "\\%03o", bytes[i]);
        }
        g_string_append_c(out, '"');
        return;
    }
    union {
        uint64_t whole;
        float single;
        double real;
    } value = {0};
    memcpy(&value, bytes, site->bytes);
    uint64_t sign = (uint64_t)1 << (8 * site->bytes - 1);
    if (site->shape == C_SHAPE_FLOAT && site->bytes == sizeof(float))
        g_string_append_printf(out, "%.9g", value.single);
    else if (site->shape == C_SHAPE_FLOAT)
        g_string_append_printf(out, "%.17g", value.real);
    else if (site->shape == C_SHAPE_SIGNED)
        g_string_append_printf(out, "%" PRId64, (int64_t)((value.whole ^ sign) - sign));
    else
        g_string_append_printf(out, "%" PRIu64, value.whole);
}

void c_evidence_add_input(GString *evidence, const struct c_site *site, const char *bytes)
{
    static const char *const roles[] = {[C_SITE_CALL] = "call",
                                        [C_SITE_BLOCK] = "block",
                                        [C_SITE_PARAMETER] = "parameter",
                                        [C_SITE_VARIABLE] = "variable"};
    uint8_t value[C_MAX_INPUT_BYTES];
    size_t length;
    if (!site || site->kind > C_SITE_VARIABLE ||
        sodium_hex2bin(value, sizeof value, bytes, strlen(bytes), NULL, &length, NULL) < 0 ||
        (site->kind != C_SITE_BLOCK && length != site->bytes))
        return;
    g_string_append_printf(evidence, "input\t%s\t%s\t%s%s\t", roles[site->kind], site->name,
                           site->type, site->shape == C_SHAPE_ARRAY ? "[]" : "");
    append_value(evidence, site, value, length);
    g_string_append_printf(evidence, "\t%s\t", bytes);
    c_site_append_place(site, evidence);
    g_string_append_c(evidence, '\n');
}

void c_evidence_add_step(GString *evidence, const char *place)
{
    g_autofree char *line = g_strconcat("\nstep\t", place, "\n", NULL);
    if (evidence->len < strlen(line) ||
        !g_str_equal(evidence->str + evidence->len - strlen(line), line))
        g_string_append(evidence, line + 1);
}
