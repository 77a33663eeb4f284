#include "config/profile.h"

#include <fnmatch.h>

static const char *check_name(const char *text, const void *context)
{
    (void)context;
    bool good = g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}\\z", text, 0, 0);
    return good ? NULL : "a name of letters, digits and _.+-";
}

static const char *check_version(const char *text, const void *context)
{
    (void)context;
    return g_ascii_isdigit(*text) ? NULL : "a version such as 1.0.3";
}

static const char *check_pattern(const char *text, const void *context)
{
    (void)context;
    g_autoptr(GRegex) regex = g_regex_new(text, G_REGEX_RAW, 0, NULL);
    bool good = regex && g_regex_get_capture_count(regex) == 1;
    return good ? NULL : "a regular expression with one group";
}

static const char *check_verdict(const char *text, const void *context)
{
    (void)context;
    int verdict = verdict_parse(text);
    return verdict >= 0 && verdict_is_decided((enum verdict)verdict) ? NULL : "sat or unsat";
}

static const char *check_constructs(const char *text, const void *context)
{
    const struct profile_context *known = context;
    g_auto(GStrv) names = g_strsplit(text, " ", -1);
    for (char **name = names; *name; name++)
        if (**name && !known->construct_exists(*name))
            return "names of features (see `vselctl features --json`), commands or traits";
    return NULL;
}

#define IN_SOLVER(member) offsetof(struct solver, member)
#define IN_RULE(member) offsetof(struct unsoundness, member)
#define IN_PROFILE(member) offsetof(struct profile, member)

static const struct field variant_fields[] = {
    {"name", FIELD_TEXT, IN_SOLVER(name), .required = true, .check = check_name,
     .line_offset = IN_SOLVER(line)},
    {"flags", FIELD_TEXTS, IN_SOLVER(flags), .required = true},
    {"logics", FIELD_TEXTS, .offset = IN_SOLVER(logics)},
    {"lacks", FIELD_TEXTS, IN_SOLVER(lacks), .check = check_constructs},
    {"shares", FIELD_WEIGHTS, IN_SOLVER(shares), .max = 1000},
    {0},
};

static const struct field unsound_fields[] = {
    {"from", FIELD_TEXT, IN_RULE(from), .check = check_version},
    {"up_to", FIELD_TEXT, IN_RULE(up_to), .check = check_version},
    {"verdicts", FIELD_TEXTS, IN_RULE(verdicts), .required = true, .check = check_verdict},
    {"uses", FIELD_TEXTS, IN_RULE(uses), .check = check_constructs},
    {"logics", FIELD_TEXTS, .offset = IN_RULE(logics)},
    {"cure", FIELD_TEXTS, .offset = IN_RULE(cure)},
    {"why", FIELD_TEXT, IN_RULE(why), .required = true},
    {0},
};

static const struct field version_fields[] = {
    {"flags", FIELD_TEXTS, IN_PROFILE(version_flags), .required = true},
    {"pattern", FIELD_TEXT, IN_PROFILE(version_pattern), .required = true, .check = check_pattern},
    {"at_least", FIELD_TEXT, IN_PROFILE(least_version), .check = check_version},
    {0},
};

static const struct field error_fields[] = {
    {"line", FIELD_TEXT, IN_PROFILE(error_pattern), .required = true, .check = check_pattern},
    {"first_line", FIELD_COUNT, IN_PROFILE(first_line), .max = 1},
    {0},
};

static const struct field latency_fields[] = {
    {"start", FIELD_NUMBER, IN_PROFILE(start_ms), .max = 1e6},
    {"check", FIELD_NUMBER, IN_PROFILE(check_ms), .max = 1e6},
    {0},
};

static const struct field command_fields[] = {
    {"state", FIELD_TEXTS, .offset = IN_PROFILE(state_commands)},
    {"check", FIELD_TEXTS, .offset = IN_PROFILE(check_commands)},
    {"query", FIELD_TEXTS, .offset = IN_PROFILE(query_commands)},
    {0},
};

static const struct field option_fields[] = {
    {"tuning", FIELD_TEXTS, .offset = IN_PROFILE(tuning_options)},
    {"meaning", FIELD_TEXTS, .offset = IN_PROFILE(meaning_options)},
    {"limit_ms", FIELD_TEXTS, .offset = IN_PROFILE(limit_options)},
    {"ignored", FIELD_TEXTS, .offset = IN_PROFILE(ignored_options)},
    {"accepts_any", FIELD_FLAG, .offset = IN_PROFILE(accepts_any_option)},
    {"outlive_reset", FIELD_FLAG, .offset = IN_PROFILE(options_outlive_reset)},
    {0},
};

const struct field profile_fields[] = {
    {"name", FIELD_TEXT, IN_PROFILE(base.name), .required = true, .check = check_name,
     .line_offset = IN_PROFILE(base.line)},
    {"command", FIELD_TEXTS, IN_PROFILE(command), .required = true},
    {"incremental_flags", FIELD_TEXTS, .offset = IN_PROFILE(incremental_flags)},
    {"version", FIELD_GROUP, .required = true, .fields = version_fields},
    {"errors", FIELD_GROUP, .fields = error_fields},
    {"logics", FIELD_TEXTS, IN_PROFILE(base.logics), .required = true},
    {"infer_logic", FIELD_FLAG, .offset = IN_PROFILE(infer_logic)},
    {"keeps_model", FIELD_FLAG, .offset = IN_PROFILE(keeps_model)},
    {"bare_echo", FIELD_FLAG, .offset = IN_PROFILE(bare_echo)},
    {"negative_literals", FIELD_FLAG, .offset = IN_PROFILE(negative_literals)},
    {"lacks", FIELD_TEXTS, IN_PROFILE(base.lacks), .check = check_constructs},
    {"shares", FIELD_WEIGHTS, IN_PROFILE(base.shares), .max = 1000},
    {"latency_ms", FIELD_GROUP, .fields = latency_fields},
    {"commands", FIELD_GROUP, .fields = command_fields},
    {"options", FIELD_GROUP, .fields = option_fields},
    {"unsound", FIELD_LIST, IN_PROFILE(unsound), .fields = unsound_fields,
     .item_size = sizeof(struct unsoundness)},
    {"variants", FIELD_LIST, IN_PROFILE(variants), .fields = variant_fields,
     .item_size = sizeof(struct solver)},
    {0},
};

static void link_solver(struct solver *solver, const struct profile *profile)
{
    solver->profile = profile;
    solver->name = g_intern_string(solver->name);
    if (!solver->logics.count)
        solver->logics = profile->base.logics;
}

void profile_link(struct profile *profile)
{
    struct solver *variants = profile->variants.items;
    link_solver(&profile->base, profile);
    for (size_t i = 0; i < profile->variants.count; i++)
        link_solver(&variants[i], profile);
    if (profile->error_pattern)
        profile->error_regex = g_regex_new(profile->error_pattern, G_REGEX_RAW, 0, NULL);
}

void profile_done(struct profile *profile)
{
    g_clear_pointer(&profile->error_regex, g_regex_unref);
}

size_t profile_solver_count(const struct profile *profile)
{
    return 1 + profile->variants.count;
}

const struct solver *profile_solver(const struct profile *profile, size_t index)
{
    const struct solver *variants = profile->variants.items;
    return index == 0 ? &profile->base : &variants[index - 1];
}

bool unsoundness_applies(const struct unsoundness *rule, const char *version)
{
    return (!rule->from || strverscmp(version, rule->from) >= 0) &&
           (!rule->up_to || strverscmp(version, rule->up_to) <= 0);
}

size_t patterns_match(const struct texts *patterns, const char *name, size_t *which)
{
    size_t longest = 0;
    for (size_t i = 0; i < patterns->count; i++) {
        size_t length = strlen(patterns->items[i]);
        if (length > longest &&
            fnmatch(patterns->items[i], name, FNM_CASEFOLD | FNM_EXTMATCH) == 0) {
            longest = length;
            if (which)
                *which = i;
        }
    }
    return longest;
}

double solver_share(const struct solver *solver, const char *logic)
{
    /* A logic named in full beats any pattern, however long. */
    const struct weights *shares = &solver->shares;
    for (size_t i = 0; i < shares->keys.count; i++)
        if (g_ascii_strcasecmp(shares->keys.items[i], logic) == 0)
            return shares->values[i];
    size_t which = 0;
    return patterns_match(&shares->keys, logic, &which) ? shares->values[which] : 1;
}

void texts_append(GPtrArray *words, const struct texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        g_ptr_array_add(words, (char *)texts->items[i]);
}

GPtrArray *solver_command(const struct solver *solver)
{
    const struct profile *profile = solver->profile;
    GPtrArray *command = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    texts_append(command, &profile->command);
    if (profile->program)
        command->pdata[0] = (char *)profile->program;
    texts_append(command, &solver->flags);
    return command;
}
