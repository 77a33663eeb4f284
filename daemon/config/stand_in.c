#include "config/stand_in.h"

#include "base/flag.h"

const struct reply_format standard_reply_format = {
    .bits = "hex",
    .floats = "named",
    .arrays = "standard",
    .element = "@const_{2}",
    .elements = "qualified",
    .echo = "quoted",
    .reset = "keeps-success",
    .whole_real = "{1}.0",
    .fraction = "(/ {1}.0 {2}.0)",
    .negative_fraction = "(- (/ {1}.0 {2}.0))",
    .values = "({1}\n {2})",
    .one_value = "({1})",
    .model = "(\n  {1}\n  {2}\n)",
    .core = "({1} {2})",
    .assumptions = "({1} {2})",
    .assignment = "({1} {2})",
    .definition = "(define-fun {1} {2} {3} {4})",
    .timeout = "timeout",
    .incomplete = "incomplete",
};

static const char *check_effect(const char *text, const void *context)
{
    (void)context;
    return flag_effect_parse(text) < 0 ? "one of " FLAG_EFFECT_NAMES : NULL;
}

/* Defines a check for one of a few words. */
#define CHOICE(name, pattern, wanted)                                                              \
    static const char *name(const char *text, const void *context)                                 \
    {                                                                                              \
        (void)context;                                                                             \
        return g_regex_match_simple("^(" pattern ")\\z", text, G_REGEX_DOTALL, 0) ? NULL           \
                                                                                  : (wanted);      \
    }

CHOICE(check_bits, "hex|binary|decimal", "hex, binary or decimal")
CHOICE(check_floats, "named|bits", "named or bits")
CHOICE(check_rounding, "long|short", "long or short")
CHOICE(check_arrays, "standard|own", "standard or own")
CHOICE(check_element, "[^|\\\\]*[{]2[}][^|\\\\]*", "a name with the number {2}")
CHOICE(check_elements, "bare|qualified|qualified-in-models",
       "bare, qualified or qualified-in-models")
CHOICE(check_echo, "quoted|bare|acknowledged", "quoted, bare or acknowledged")
CHOICE(check_reset, "keeps-success|ends-success", "keeps-success or ends-success")
CHOICE(check_list, ".*[{]1[}].*[{]2[}].*", "a list with the items {1} and {2}")

#define IN_FLAG(member) offsetof(struct solver_flag, member)
#define IN_RULE(member) offsetof(struct format_rule, member)
#define FORM(member) FIELD_TEXT, .offset = IN_RULE(format.member)

const struct field solver_flag_fields[] = {
    {"names", FIELD_TEXTS, IN_FLAG(names), .required = true},
    {"effect", FIELD_TEXT, IN_FLAG(effect), .required = true, .check = check_effect},
    {"option", FIELD_TEXT, .offset = IN_FLAG(option)},
    {0},
};

const struct field format_rule_fields[] = {
    VERSION_RANGE_FIELDS(IN_RULE(versions)),
    {"when", FIELD_TEXT, .offset = IN_RULE(when)},
    {"unless", FIELD_TEXT, .offset = IN_RULE(unless)},
    {"bits", FORM(bits), .check = check_bits},
    {"floats", FORM(floats), .check = check_floats},
    {"rounding", FORM(rounding), .check = check_rounding},
    {"arrays", FORM(arrays), .check = check_arrays},
    {"element", FORM(element), .check = check_element},
    {"elements", FORM(elements), .check = check_elements},
    {"echo", FORM(echo), .check = check_echo},
    {"reset", FORM(reset), .check = check_reset},
    {"whole_real", FORM(whole_real)},
    {"fraction", FORM(fraction)},
    {"negative_fraction", FORM(negative_fraction)},
    {"values", FORM(values), .check = check_list},
    {"one_value", FORM(one_value)},
    {"model", FORM(model), .check = check_list},
    {"core", FORM(core), .check = check_list},
    {"assumptions", FORM(assumptions), .check = check_list},
    {"assignment", FORM(assignment), .check = check_list},
    {"definition", FORM(definition)},
    {"timeout", FORM(timeout)},
    {"incomplete", FORM(incomplete)},
    {"without_flag", FORM(without_flag)},
    {0},
};

G_STATIC_ASSERT(IN_RULE(format) == 0);

void reply_format_apply(struct reply_format *format, const struct format_rule *rule)
{
    for (const struct field *field = format_rule_fields; field->key; field++) {
        const char *value = G_STRUCT_MEMBER(const char *, rule, field->offset);
        if (value && field->offset < sizeof *format)
            G_STRUCT_MEMBER(const char *, format, field->offset) = value;
    }
}
