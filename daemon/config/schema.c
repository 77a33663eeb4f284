#include "config/schema.h"

#include "base/file.h"

#include <errno.h>
#include <math.h>
#include <yaml.h>

enum { MAX_VALUES = 64 * 1024 }; /* aliases can name the same values again and again */

struct loader {
    const struct schema *schema;
    const char *path;
    yaml_document_t document;
    size_t values;
    struct error *error;
};

static int read_mapping(struct loader *loader, const yaml_node_t *node, const char *key,
                        const struct field *fields, char *target);

__attribute__((format(printf, 4, 5))) static int
mistake(struct loader *loader, const yaml_node_t *node, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_set(loader->error, -EINVAL, "%s:%zu: %s%s%s", loader->path,
                     node->start_mark.line + 1, key, *key ? ": " : "", what);
}

static void *keep(struct loader *loader, void *memory)
{
    g_ptr_array_add(loader->schema->memory, memory);
    return memory;
}

static const yaml_node_t *node_at(struct loader *loader, int index)
{
    return yaml_document_get_node(&loader->document, index);
}

static const char *scalar(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static bool is_blank(const yaml_node_t *node)
{
    return scalar(node) && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!*scalar(node) || g_str_equal(scalar(node), "~") || g_str_equal(scalar(node), "null"));
}

static int read_flag(struct loader *loader, const yaml_node_t *node, const char *key, bool *out)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; scalar(node) && i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(scalar(node), words[i]) == 0) {
            *out = i % 2;
            return 0;
        }
    }
    return mistake(loader, node, key, "expected true or false");
}

static int read_number(struct loader *loader, const yaml_node_t *node, const char *key,
                       const struct field *field, double *out)
{
    const char *text = scalar(node) ? scalar(node) : "";
    char *end;
    double value = g_ascii_strtod(text, &end);
    bool whole = field->type == FIELD_COUNT;
    if (end == text || *end || !(value >= field->min && value <= field->max) ||
        (whole && strpbrk(text, ".eE")))
        return mistake(loader, node, key, "expected a %snumber from %.10g to %.10g, not \"%s\"",
                       whole ? "whole " : "", field->min, field->max, text);
    *out = value;
    return 0;
}

static int read_text(struct loader *loader, const yaml_node_t *node, const char *key,
                     const struct field *field, const char **out)
{
    if (!scalar(node) || !*scalar(node))
        return mistake(loader, node, key, "expected text");
    loader->values += 1 + node->data.scalar.length / 64;
    if (loader->values > MAX_VALUES)
        return mistake(loader, node, key, "the file has too many values");
    const char *wanted = field->check ? field->check(scalar(node), loader->schema->context) : NULL;
    if (wanted)
        return mistake(loader, node, key, "expected %s, not \"%s\"", wanted, scalar(node));
    *out = keep(loader, g_strdup(scalar(node)));
    return 0;
}

static int read_texts(struct loader *loader, const yaml_node_t *node, const char *key,
                      const struct field *field, struct texts *out)
{
    bool listed = node->type == YAML_SEQUENCE_NODE;
    const yaml_node_item_t *items = listed ? node->data.sequence.items.start : NULL;
    out->count = listed ? (size_t)(node->data.sequence.items.top - items) : 1;
    if (field->required && out->count == 0)
        return mistake(loader, node, key, "expected at least one item");
    out->items = keep(loader, g_new0(const char *, out->count + 1));
    int r = 0;
    for (size_t i = 0; r == 0 && i < out->count; i++)
        r = read_text(loader, listed ? node_at(loader, items[i]) : node, key, field,
                      &out->items[i]);
    return r;
}

static int read_weights(struct loader *loader, const yaml_node_t *node, const char *key,
                        const struct field *field, struct weights *out)
{
    if (node->type != YAML_MAPPING_NODE)
        return mistake(loader, node, key, "expected a mapping of names to numbers");
    const yaml_node_pair_t *pairs = node->data.mapping.pairs.start;
    out->keys.count = (size_t)(node->data.mapping.pairs.top - pairs);
    out->keys.items = keep(loader, g_new0(const char *, out->keys.count + 1));
    out->values = keep(loader, g_new0(double, out->keys.count + 1));
    int r = 0;
    for (size_t i = 0; r == 0 && i < out->keys.count; i++) {
        r = read_text(loader, node_at(loader, pairs[i].key), key, field, &out->keys.items[i]);
        if (r == 0)
            r = read_number(loader, node_at(loader, pairs[i].value), key, field, &out->values[i]);
    }
    return r;
}

/* The recursion below follows the field tables, so the file does not decide its depth. */
/* NOLINTBEGIN(misc-no-recursion) */
static int read_list(struct loader *loader, const yaml_node_t *node, const char *key,
                     const struct field *field, struct list *out)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return mistake(loader, node, key, "expected a list, each item starting with \"- \"");
    const yaml_node_item_t *items = node->data.sequence.items.start;
    out->count = (size_t)(node->data.sequence.items.top - items);
    if (field->required && out->count == 0)
        return mistake(loader, node, key, "expected at least one item");
    char *targets = out->items = keep(loader, g_malloc0_n(out->count + 1, field->item_size));
    int r = 0;
    for (size_t i = 0; r == 0 && i < out->count; i++)
        r = read_mapping(loader, node_at(loader, items[i]), key, field->fields,
                         targets + i * field->item_size);
    return r;
}

static int read_named(struct loader *loader, const yaml_node_t *node, const char *key,
                      const struct field *field, struct list *out)
{
    if (node->type != YAML_MAPPING_NODE)
        return mistake(loader, node, key, "expected names, each followed by a colon");
    const yaml_node_pair_t *pairs = node->data.mapping.pairs.start;
    out->count = (size_t)(node->data.mapping.pairs.top - pairs);
    char *target = out->items = keep(loader, g_malloc0_n(out->count + 1, field->item_size));
    int r = 0;
    for (size_t i = 0; r == 0 && i < out->count; i++, target += field->item_size) {
        r = read_text(loader, node_at(loader, pairs[i].key), key, field, (void *)target);
        if (r == 0)
            r = read_mapping(loader, node_at(loader, pairs[i].value), key, field->fields, target);
    }
    return r;
}

static int read_field(struct loader *loader, const yaml_node_t *node, const char *key,
                      const struct field *field, char *target)
{
    void *out = target + field->offset;
    if (field->line_offset)
        *(unsigned *)(void *)(target + field->line_offset) = (unsigned)node->start_mark.line + 1;
    switch (field->type) {
    case FIELD_FLAG:
        return read_flag(loader, node, key, out);
    case FIELD_COUNT: {
        double value = 0;
        int r = read_number(loader, node, key, field, &value);
        *(unsigned *)out = (unsigned)value;
        return r;
    }
    case FIELD_NUMBER:
        return read_number(loader, node, key, field, out);
    case FIELD_TEXT:
        return read_text(loader, node, key, field, out);
    case FIELD_TEXTS:
        return read_texts(loader, node, key, field, out);
    case FIELD_WEIGHTS:
        return read_weights(loader, node, key, field, out);
    case FIELD_GROUP:
        return read_mapping(loader, node, key, field->fields, out);
    case FIELD_LIST:
        return read_list(loader, node, key, field, out);
    case FIELD_NAMED:
        return read_named(loader, node, key, field, out);
    }
    g_assert_not_reached();
}

static const struct field *find_field(const struct field *fields, const char *name)
{
    g_autofree char *key = g_strdelimit(g_ascii_strdown(name, -1), "-", '_');
    for (const struct field *field = fields; field->key; field++)
        if (g_str_equal(field->key, key))
            return field;
    return NULL;
}

static char *key_path(const char *outer, const char *name)
{
    return g_strconcat(outer, *outer ? "." : "", name, NULL);
}

static int unknown_key(struct loader *loader, const yaml_node_t *node, const char *key,
                       const struct field *fields)
{
    g_autoptr(GString) known = g_string_new(fields->key);
    for (const struct field *field = fields + 1; field->key; field++)
        g_string_append_printf(known, ", %s", field->key);
    return mistake(loader, node, key, "unknown key; expected one of %s", known->str);
}

static int read_mapping(struct loader *loader, const yaml_node_t *node, const char *key,
                        const struct field *fields, char *target)
{
    if (node->type != YAML_MAPPING_NODE)
        return mistake(loader, node, key, "expected lines of the form \"key: value\"");

    uint64_t seen = 0;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *name = node_at(loader, pair->key);
        const yaml_node_t *value = node_at(loader, pair->value);
        if (!scalar(name))
            return mistake(loader, name, key, "expected a key");
        g_autofree char *inner = key_path(key, scalar(name));
        const struct field *field = find_field(fields, scalar(name));
        if (!field && loader->schema->open)
            continue;
        if (!field)
            return unknown_key(loader, name, inner, fields);
        uint64_t bit = UINT64_C(1) << (field - fields);
        if (seen & bit)
            return mistake(loader, name, inner, "given twice");
        seen |= bit;
        if (is_blank(value) && !field->required)
            continue;
        int r = read_field(loader, value, inner, field, target);
        if (r < 0)
            return r;
    }

    for (const struct field *field = fields; field->key; field++) {
        if (field->required && !(seen >> (field - fields) & 1)) {
            g_autofree char *inner = key_path(key, field->key);
            return mistake(loader, node, inner, "this key is missing");
        }
    }
    return 0;
}
/* NOLINTEND(misc-no-recursion) */

static int syntax_mistake(struct loader *loader, const yaml_parser_t *parser, const GString *text)
{
    size_t line = parser->problem_mark.line;
    if (parser->error == YAML_READER_ERROR) /* has an offset, but no line */
        for (size_t i = 0; i < MIN(parser->problem_offset, text->len); i++)
            line += text->str[i] == '\n';
    g_autofree char *context =
        parser->context
            ? g_strdup_printf(" (%s from line %zu)", parser->context, parser->context_mark.line + 1)
            : g_strdup("");
    return error_set(loader->error, -EINVAL, "%s:%zu: not valid YAML: %s%s", loader->path, line + 1,
                     parser->problem ? parser->problem : "out of memory", context);
}

static int read_documents(struct loader *loader, yaml_parser_t *parser, const GString *text,
                          void *target)
{
    for (bool filled = false;;) {
        if (!yaml_parser_load(parser, &loader->document))
            return syntax_mistake(loader, parser, text);
        const yaml_node_t *root = yaml_document_get_root_node(&loader->document);
        bool ended = !root;
        int r = 0;
        if (ended && !filled) {
            yaml_node_t empty = {.type = YAML_MAPPING_NODE};
            r = read_mapping(loader, &empty, "", loader->schema->fields, target);
        } else if (!ended && !is_blank(root)) {
            r = filled ? mistake(loader, root, "", "a second document; expected one in a file")
                       : read_mapping(loader, root, "", loader->schema->fields, target);
            filled = true;
        }
        yaml_document_delete(&loader->document);
        if (r < 0 || ended)
            return r;
    }
}

int schema_parse(const struct schema *schema, const char *path, const GString *text, void *target,
                 struct error *error)
{
    struct loader loader = {.schema = schema, .path = path, .error = error};
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return error_set(error, -ENOMEM, "%s: out of memory", path);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text->str, text->len);
    int r = read_documents(&loader, &parser, text, target);
    yaml_parser_delete(&parser);
    return r;
}

int schema_load(const struct schema *schema, const char *path, void *target, struct error *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int r = file_read(path, SCHEMA_MAX_BYTES, text, error);
    return r < 0 ? r : schema_parse(schema, path, text, target, error);
}
