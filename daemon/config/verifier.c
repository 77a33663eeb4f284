#include "config/verifier.h"

#define REGEX_FLAGS (G_REGEX_RAW | G_REGEX_MULTILINE)

const char *pattern_check(const char *text, const void *context)
{
    (void)context;
    g_autoptr(GRegex) regex = g_regex_new(text, REGEX_FLAGS, 0, NULL);
    return regex ? NULL : "a regular expression";
}

void pattern_link(struct pattern *pattern)
{
    if (pattern->text)
        pattern->regex = g_regex_new(pattern->text, REGEX_FLAGS, 0, NULL);
}

void pattern_done(struct pattern *pattern)
{
    g_clear_pointer(&pattern->regex, g_regex_unref);
}

bool pattern_matches(const struct pattern *pattern, const char *text)
{
    return pattern->regex && g_regex_match(pattern->regex, text, 0, NULL);
}

static const char *check_property(const char *text, const void *context)
{
    (void)context;
    return property_parse(text) < 0 ? PROPERTY_NAMES : NULL;
}

static bool has_groups(const char *text, int count)
{
    g_autoptr(GRegex) regex = g_regex_new(text, REGEX_FLAGS, 0, NULL);
    return regex && g_regex_get_capture_count(regex) == count;
}

static const char *check_one_group(const char *text, const void *context)
{
    (void)context;
    return has_groups(text, 1) ? NULL : "a regular expression with one group";
}

static const char *check_two_groups(const char *text, const void *context)
{
    (void)context;
    return has_groups(text, 2) ? NULL : "a regular expression with groups for the file and line";
}

static const char *check_input_groups(const char *text, const void *context)
{
    (void)context;
    return has_groups(text, 2) ? NULL : "a regular expression with groups for the number and value";
}

#define IN_SETUP(member) offsetof(struct property_setup, member)
#define AT(member) offsetof(struct verifier, member)
#define PATTERN(name) FIELD_TEXT, AT(patterns[OUTPUT_##name].text)

static const struct field property_fields[] = {
    {"name", FIELD_TEXTS, IN_SETUP(names), .required = true, .check = check_property},
    {"flags", FIELD_TEXTS, .offset = IN_SETUP(flags)},
    {"strict_flags", FIELD_TEXTS, .offset = IN_SETUP(strict_flags)},
    {"violation", FIELD_TEXT, IN_SETUP(violation.text), .check = pattern_check},
    {"undefined", FIELD_TEXT, IN_SETUP(undefined.text), .check = pattern_check},
    {0},
};

static const struct field flag_fields[] = {
    {"ilp32", FIELD_TEXTS, .offset = AT(ilp32_flags)},
    {"lp64", FIELD_TEXTS, .offset = AT(lp64_flags)},
    {"arm32", FIELD_TEXTS, .offset = AT(arm32_flags)},
    {"arm64", FIELD_TEXTS, .offset = AT(arm64_flags)},
    {"unwind", FIELD_TEXT, .offset = AT(unwind_flag)},
    {"entry", FIELD_TEXTS, .offset = AT(entry_flags)},
    {"witness", FIELD_TEXTS, .offset = AT(witness_flags)},
    {"files", FIELD_TEXTS, .offset = AT(file_flags)},
    {0},
};

static const struct field code_fields[] = {
    {"prelude", FIELD_TEXT, .offset = AT(prelude)},
    {"per_thread", FIELD_TEXT, .offset = AT(per_thread)},
    {"violation", FIELD_TEXT, AT(violation), .required = true},
    {"stop", FIELD_TEXT, AT(stop), .required = true},
    {"error_function", FIELD_TEXT, .offset = AT(error_function)},
    {0},
};

static const struct field contract_fields[] = {
    {"link", FIELD_TEXTS, AT(contracts.link), .required = true},
    {"instrument", FIELD_TEXTS, AT(contracts.instrument), .required = true},
    {"enforce", FIELD_TEXT, AT(contracts.enforce_flag), .required = true},
    {"assume", FIELD_TEXT, AT(contracts.assume_flag), .required = true},
    {"loops", FIELD_TEXT, AT(contracts.loops_flag), .required = true},
    {"file", FIELD_TEXT, AT(contracts.file), .required = true},
    {0},
};

static const struct field output_fields[] = {
    {"verdict", PATTERN(VERDICT), .required = true, .check = pattern_check},
    {"proof", PATTERN(PROOF), .check = pattern_check},
    {"proof_exit", FIELD_COUNT, AT(proof_exit), .max = 255},
    {"doubt", PATTERN(DOUBT), .check = pattern_check},
    {"refutation", PATTERN(REFUTATION), .check = pattern_check},
    {"refutation_exit", FIELD_COUNT, AT(refutation_exit), .max = 255},
    {"failure", PATTERN(FAILURE), .check = pattern_check},
    {"tolerated", PATTERN(TOLERATED), .check = pattern_check},
    {"trace", PATTERN(TRACE), .check = pattern_check},
    {"place", PATTERN(PLACE), .check = check_two_groups},
    {"lines", PATTERN(LINES), .check = check_two_groups},
    {"bodiless", PATTERN(BODILESS), .check = check_one_group},
    {"modelled", FIELD_TEXTS, .offset = AT(modelled)},
    {"rejection", PATTERN(REJECTION), .check = pattern_check},
    {"bound", PATTERN(BOUND), .check = pattern_check},
    {"input", PATTERN(INPUT), .check = check_input_groups},
    {"witness_file", FIELD_TEXT, .offset = AT(witness_file)},
    {0},
};

const struct field verifier_fields[] = {
    {"properties", FIELD_LIST, AT(properties), .required = true, .fields = property_fields,
     .item_size = sizeof(struct property_setup)},
    {"flags", FIELD_GROUP, .fields = flag_fields},
    {"code", FIELD_GROUP, .required = true, .fields = code_fields},
    {"output", FIELD_GROUP, .fields = output_fields},
    {"contracts", FIELD_GROUP, .fields = contract_fields},
    {"growing", FIELD_TEXTS, .offset = AT(growing)},
    {"runs_program", FIELD_FLAG, .offset = AT(runs_program)},
    {0},
};

static void each_pattern(struct verifier *verifier, void (*visit)(struct pattern *))
{
    struct property_setup *setups = verifier->properties.items;
    for (size_t i = 0; i < verifier->properties.count; i++) {
        visit(&setups[i].violation);
        visit(&setups[i].undefined);
    }
    for (size_t i = 0; i < OUTPUT_PATTERN_COUNT; i++)
        visit(&verifier->patterns[i]);
}

void verifier_link(struct verifier *verifier)
{
    each_pattern(verifier, pattern_link);
}

void verifier_done(struct verifier *verifier)
{
    each_pattern(verifier, pattern_done);
}

const struct property_setup *verifier_setup(const struct verifier *verifier, enum property property)
{
    const struct property_setup *setups = verifier->properties.items;
    for (size_t i = 0; i < verifier->properties.count; i++)
        for (size_t k = 0; k < setups[i].names.count; k++)
            if (property_parse(setups[i].names.items[k]) == (int)property)
                return &setups[i];
    return NULL;
}
