#include "client/ctl/c/task_file.h"

static const char *check_verdict(const char *text, const void *context)
{
    (void)context;
    int verdict = verdict_parse(text);
    return verdict == VERDICT_TRUE || verdict == VERDICT_FALSE || verdict == VERDICT_UNKNOWN
               ? NULL
               : "true or false";
}

static const char *check_language(const char *text, const void *context)
{
    (void)context;
    return g_ascii_strcasecmp(text, "C") == 0 ? NULL : "C";
}

static const char *check_data_model(const char *text, const void *context)
{
    (void)context;
    bool known = g_ascii_strcasecmp(text, "ILP32") == 0 || g_ascii_strcasecmp(text, "LP64") == 0;
    return known ? NULL : "ILP32 or LP64";
}

#define IN_PROPERTY(member) offsetof(struct task_property, member)
#define AT(member) offsetof(struct task_file, member)

static const struct field property_fields[] = {
    {"property_file", FIELD_TEXT, IN_PROPERTY(file), .required = true},
    {"expected_verdict", FIELD_TEXT, IN_PROPERTY(expected), .check = check_verdict},
    {0},
};

static const struct field option_fields[] = {
    {"language", FIELD_TEXT, AT(language), .check = check_language},
    {"data_model", FIELD_TEXT, AT(data_model), .check = check_data_model},
    {0},
};

static const struct field task_fields[] = {
    {"input_files", FIELD_TEXTS, AT(inputs), .required = true},
    {"properties", FIELD_LIST, AT(properties), .fields = property_fields,
     .item_size = sizeof(struct task_property)},
    {"options", FIELD_GROUP, .fields = option_fields},
    {"data_model", FIELD_TEXT, AT(data_model), .check = check_data_model}, /* if left unindented */
    {0},
};

int task_file_parse(const char *path, const GString *text, struct task_file *out, GPtrArray *memory,
                    struct error *error)
{
    *out = (struct task_file){0};
    return schema_parse(&(struct schema){task_fields, .memory = memory, .open = true}, path, text,
                        out, error);
}
