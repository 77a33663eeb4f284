#include "client/ctl/print.h"

#include "client/ctl/meter.h"

#include <math.h>
#include <stdio.h>

enum { JSON_DIGITS = 9 };

json_t *json_of_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

/* No message in vsel.proto contains itself, so this recursion is bounded. */
/* NOLINTBEGIN(misc-no-recursion) */
static json_t *json_of_item(ProtobufCType type, const void *items, size_t i)
{
    switch (type) {
    case PROTOBUF_C_TYPE_BOOL:
        return json_boolean(((const protobuf_c_boolean *)items)[i]);
    case PROTOBUF_C_TYPE_UINT32:
        return json_integer(((const uint32_t *)items)[i]);
    case PROTOBUF_C_TYPE_SINT32:
        return json_integer(((const int32_t *)items)[i]);
    case PROTOBUF_C_TYPE_UINT64:
        return json_integer((json_int_t)((const uint64_t *)items)[i]);
    case PROTOBUF_C_TYPE_DOUBLE:
        return json_real(((const double *)items)[i]);
    case PROTOBUF_C_TYPE_STRING:
        return json_of_text(((char *const *)items)[i]);
    case PROTOBUF_C_TYPE_MESSAGE:
        return ((void *const *)items)[i] ? json_of_message(((void *const *)items)[i]) : json_null();
    default:
        g_assert_not_reached();
    }
}

json_t *json_of_message(const void *message)
{
    const ProtobufCMessageDescriptor *type = ((const ProtobufCMessage *)message)->descriptor;
    json_t *object = json_object();
    for (unsigned f = 0; f < type->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &type->fields[f];
        const void *member = (const char *)message + field->offset;
        if (field->label != PROTOBUF_C_LABEL_REPEATED) {
            json_object_set_new(object, field->name, json_of_item(field->type, member, 0));
            continue;
        }
        json_t *list = json_array();
        const size_t *count = (const void *)((const char *)message + field->quantifier_offset);
        for (size_t i = 0; i < *count; i++)
            json_array_append_new(list, json_of_item(field->type, *(void *const *)member, i));
        json_object_set_new(object, field->name, list);
    }
    return object;
}
/* NOLINTEND(misc-no-recursion) */

static int append_bytes(const char *bytes, size_t length, void *out)
{
    g_string_append_len(out, bytes, (gssize)length);
    return 0;
}

static void dump(GString *out, json_t *value, size_t flags)
{
    json_dump_callback(value, append_bytes, out, flags | JSON_REAL_PRECISION(JSON_DIGITS));
    g_string_append_c(out, '\n');
    json_decref(value);
}

void print_json(GString *out, json_t *value)
{
    dump(out, value, 0);
}

void print_json_indented(GString *out, json_t *value)
{
    dump(out, value, JSON_INDENT(2));
}

void print_plain(GString *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        bool harmless = !g_ascii_iscntrl(text[i]) || text[i] == '\n' || text[i] == '\t';
        g_string_append_c(out, harmless ? text[i] : '?');
    }
}

void print_wrapped(GString *out, int indent, int later_indent, const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n", -1);
    size_t width = 0; /* of the current line */
    for (char **word = words; *word; word++) {
        size_t length = strlen(*word);
        if (!length)
            continue;
        if (width && width + 1 + length > PRINT_WIDTH) {
            g_string_append_c(out, '\n');
            width = 0;
            indent = later_indent;
        }
        int gap = width ? 1 : indent;
        g_string_append_printf(out, "%*s%s", gap, "", *word);
        width += (size_t)gap + length;
    }
    if (width)
        g_string_append_c(out, '\n');
}

void print_saving(GString *out, double saving)
{
    double percent = fabs(100 * saving);
    g_string_append_printf(out, "%.*f%% %s", percent < 10, percent, saving < 0 ? "more" : "less");
}

void print_flush(GString *out)
{
    if (!out->len)
        return;
    meter_hide();
    fwrite(out->str, 1, out->len, stdout);
    fflush(stdout);
    g_string_truncate(out, 0);
}

void print_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) out = g_string_new(NULL);
    print_plain(out, text, strlen(text));
    print_flush(out);
}

static char *cell_text(const json_t *value, int decimals)
{
    if (json_is_number(value))
        return g_strdup_printf("%.*f", decimals, json_number_value(value));
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    if (json_is_array(value))
        return g_strdup_printf("%zu", json_array_size(value));
    const char *text = json_string_length(value) ? json_string_value(value) : "-";
    return g_strdelimit(g_strdup(text), "\n\t", '?');
}

/* Numbers are aligned to the right. The last column is not padded, so it may hold long text. */
void print_table(GString *out, const json_t *rows, const struct column *columns)
{
    size_t count = 0;
    while (columns[count].field)
        count++;
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t c = 0; c < count; c++)
        g_ptr_array_add(cells, g_strdup(columns[c].heading));
    for (size_t row = 0; row < json_array_size(rows); row++)
        for (const struct column *column = columns; column->field; column++)
            g_ptr_array_add(cells,
                            cell_text(json_object_get(json_array_get(rows, row), column->field),
                                      column->decimals));

    g_autofree long *widths = g_new0(long, count);
    for (size_t i = 0; count && i < cells->len; i++)
        widths[i % count] = MAX(widths[i % count], g_utf8_strlen(cells->pdata[i], -1));
    for (size_t i = 0; count && i < cells->len; i++) {
        size_t c = i % count;
        const json_t *first = json_object_get(json_array_get(rows, 0), columns[c].field);
        bool right = json_is_number(first) || json_is_array(first);
        int padding = (int)(widths[c] - g_utf8_strlen(cells->pdata[i], -1));
        g_string_append_printf(out, "%*s", right ? padding : 0, "");
        print_plain(out, cells->pdata[i], strlen(cells->pdata[i]));
        if (c + 1 < count)
            g_string_append_printf(out, "%*s  ", right ? 0 : padding, "");
        else
            g_string_append_c(out, '\n');
    }
}

void print_replies(const GPtrArray *replies, bool json, const struct column *columns)
{
    g_autoptr(GString) out = g_string_new(NULL);
    json_t *rows = json_array();
    for (size_t i = 0; i < replies->len; i++) {
        /* The possible bodies share a union, so `done` points to whichever this reply has. */
        json_t *row = json_of_message(((const Vsel__Reply *)replies->pdata[i])->done);
        if (json)
            print_json(out, row);
        else
            json_array_append_new(rows, row);
    }
    if (json_array_size(rows))
        print_table(out, rows, columns);
    json_decref(rows);
    print_flush(out);
}
