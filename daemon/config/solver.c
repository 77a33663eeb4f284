#include "config/solver_internal.h"

#include "config/constructs.h"

#include <fnmatch.h>

#define UNKNOWN_LATENCY_MS 1000

const char *configuration_check_name(const char *text, const void *context)
{
    (void)context;
    bool good = g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}\\z", text, 0, 0);
    return good ? NULL : "a name of letters, digits and _.+-";
}

static const char *check_pattern(const char *text, const void *context)
{
    (void)context;
    g_autoptr(GRegex) regex = g_regex_new(text, G_REGEX_RAW, 0, NULL);
    bool good = regex && g_regex_get_capture_count(regex) == 1;
    return good ? NULL : "a regular expression with one group";
}

/* A profile is read twice, since what its texts may be depends on its kind. */
struct reading {
    const struct profile_context *known; /* NULL the first time */
    enum kind kind;
    struct solver first; /* as it was read the first time */
};

static const char *check_verdict(const char *text, const void *context)
{
    const struct reading *reading = context;
    int verdict = verdict_parse(text);
    if (!reading->known)
        return NULL;
    if (reading->kind == KIND_C)
        return verdict == VERDICT_TRUE || verdict == VERDICT_FALSE ? NULL : "true or false";
    return verdict == VERDICT_SAT || verdict == VERDICT_UNSAT ? NULL : "sat or unsat";
}

static const char *check_says(const char *text, const void *context)
{
    const struct reading *reading = context;
    return reading->known && reading->kind != KIND_C ? "this key only in a verifier's profile"
                                                     : pattern_check(text, NULL);
}

static const char *check_rewrite(const char *text, const void *context)
{
    const struct reading *reading = context;
    if (!reading->known)
        return NULL;
    return reading->kind == KIND_SMT ? reading->known->check_rewrite(text)
                                     : "this key only in an SMT solver's profile";
}

static const char *check_constructs(const char *text, const void *context)
{
    const struct reading *reading = context;
    g_auto(GStrv) names = g_strsplit(text, " ", -1);
    for (char **name = names; reading->known && *name; name++)
        if (**name && !g_str_equal(*name, CONSTRUCT_CONJUNCTION) &&
            !reading->known->construct_exists[reading->kind](*name) &&
            !solver_has_command(&reading->first, *name))
            return reading->kind == KIND_C
                       ? "names of features (see `vselctl features --json`) or @words"
                       : "names of features (see `vselctl features --json`), commands or traits";
    return NULL;
}

#define IN_SOLVER(member) offsetof(struct configuration, member)
#define IN_CHOICE(member) offsetof(struct search_choice, member)
#define IN_RULE(member) offsetof(struct known_fault, member)
#define IN_NOTE(member) offsetof(struct version_note, member)
#define IN_PROFILE(member) offsetof(struct solver, member)

static const struct field variant_fields[] = {
    {"name", FIELD_TEXT, IN_SOLVER(name), .required = true, .check = configuration_check_name,
     .line_offset = IN_SOLVER(line)},
    {"flags", FIELD_TEXTS, .offset = IN_SOLVER(flags)},
    {"prune", FIELD_COUNT, IN_SOLVER(prune), .max = 254},
    {"logics", FIELD_TEXTS, .offset = IN_SOLVER(logics)},
    {"lacks", FIELD_TEXTS, IN_SOLVER(lacks), .check = check_constructs},
    {"shares", FIELD_WEIGHTS, IN_SOLVER(shares), .max = 1000},
    {0},
};

static const struct field choice_fields[] = {
    {"name", FIELD_TEXT, IN_CHOICE(name), .required = true, .check = configuration_check_name,
     .line_offset = IN_CHOICE(line)},
    {"group", FIELD_TEXT, .offset = IN_CHOICE(group)},
    {"flags", FIELD_TEXTS, .offset = IN_CHOICE(flags)},
    {"prune", FIELD_COUNT, IN_CHOICE(prune), .max = 254},
    {"only", FIELD_TEXT, IN_CHOICE(only), .check = check_verdict},
    {"logics", FIELD_TEXTS, .offset = IN_CHOICE(logics)},
    {"lacks", FIELD_TEXTS, IN_CHOICE(lacks), .check = check_constructs},
    {"in_dialect", FIELD_FLAG, .offset = IN_CHOICE(in_dialect)},
    VERSION_RANGE_FIELDS(IN_CHOICE(versions)),
    {0},
};

static const struct field unsound_fields[] = {
    VERSION_RANGE_FIELDS(IN_RULE(versions)),
    {"verdicts", FIELD_TEXTS, IN_RULE(verdicts), .required = true, .check = check_verdict},
    {"solvers", FIELD_TEXTS, .offset = IN_RULE(solvers)},
    {"says", FIELD_TEXT, IN_RULE(says.text), .check = check_says},
    {"uses", FIELD_TEXTS, IN_RULE(uses), .check = check_constructs},
    {"logics", FIELD_TEXTS, .offset = IN_RULE(logics)},
    {"cure", FIELD_TEXTS, .offset = IN_RULE(cure)},
    {"rewrite", FIELD_TEXTS, IN_RULE(rewrite), .check = check_rewrite},
    {"library", FIELD_TEXT, .offset = IN_RULE(library)},
    {"why", FIELD_TEXT, IN_RULE(why), .required = true},
    {0},
};

static const struct field note_fields[] = {
    VERSION_RANGE_FIELDS(IN_NOTE(versions)),
    {"flags", FIELD_TEXTS, .offset = IN_NOTE(flags)},
    {"lacks", FIELD_TEXTS, IN_NOTE(lacks), .check = check_constructs},
    {"logics", FIELD_TEXTS, .offset = IN_NOTE(logics)},
    {"negative_literals", FIELD_FLAG, .offset = IN_NOTE(negative_literals)},
    {"lines_from_zero", FIELD_FLAG, .offset = IN_NOTE(lines_from_zero)},
    {"value_flags", FIELD_TEXTS, .offset = IN_NOTE(value_flags)},
    {"rounds_values", FIELD_FLAG, .offset = IN_NOTE(rounds_values)},
    {"why", FIELD_TEXT, .offset = IN_NOTE(why)},
    {0},
};

static const struct field version_fields[] = {
    {"flags", FIELD_TEXTS, IN_PROFILE(version_flags), .required = true},
    {"pattern", FIELD_TEXT, IN_PROFILE(version_pattern), .required = true, .check = check_pattern},
    {"at_least", FIELD_TEXT, IN_PROFILE(least_version), .check = version_check},
    {"current", FIELD_TEXT, IN_PROFILE(current_version), .check = version_check},
    {0},
};

static const struct field error_fields[] = {
    {"line", FIELD_TEXT, IN_PROFILE(error_pattern), .required = true, .check = check_pattern},
    {"first_line", FIELD_COUNT, IN_PROFILE(first_line), .max = 1},
    {"warning", FIELD_TEXT, IN_PROFILE(warning.text), .check = pattern_check},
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

#define PRINTS(what) FIELD_TEXTS, .offset = IN_PROFILE(printing_options[PRINTS_##what])

static const struct field printing_fields[] = {
    {"success", PRINTS(SUCCESS)},
    {"model", PRINTS(MODEL)},
    {"core", PRINTS(CORE)},
    {"proof", PRINTS(PROOF)},
    {"statistics", PRINTS(STATISTICS)},
    {"last_model", PRINTS(LAST_MODEL)},
    {0},
};

static const struct field option_fields[] = {
    {"tuning", FIELD_TEXTS, .offset = IN_PROFILE(tuning_options)},
    {"meaning", FIELD_TEXTS, .offset = IN_PROFILE(meaning_options)},
    {"limit_ms", FIELD_TEXTS, .offset = IN_PROFILE(limit_options)},
    {"ignored", FIELD_TEXTS, .offset = IN_PROFILE(ignored_options)},
    {"prints", FIELD_GROUP, .fields = printing_fields},
    {"stops_itself", FIELD_FLAG, .offset = IN_PROFILE(stops_itself)},
    {"accepts_any", FIELD_FLAG, .offset = IN_PROFILE(accepts_any_option)},
    {"outlive_reset", FIELD_FLAG, .offset = IN_PROFILE(options_outlive_reset)},
    {0},
};

static const struct field profile_fields[] = {
    {"name", FIELD_TEXT, IN_PROFILE(base.name), .required = true, .check = configuration_check_name,
     .line_offset = IN_PROFILE(base.line)},
    {"command", FIELD_TEXTS, IN_PROFILE(command), .required = true},
    {"untried", FIELD_FLAG, .offset = IN_PROFILE(untried)},
    {"good_for", FIELD_TEXT, .offset = IN_PROFILE(good_for)},
    {"get", FIELD_TEXT, .offset = IN_PROFILE(get)},
    {"incremental_flags", FIELD_TEXTS, .offset = IN_PROFILE(incremental_flags)},
    {"version", FIELD_GROUP, .required = true, .fields = version_fields},
    {"errors", FIELD_GROUP, .fields = error_fields},
    {"logics", FIELD_TEXTS, .offset = IN_PROFILE(base.logics)},
    {"infer_logic", FIELD_FLAG, .offset = IN_PROFILE(infer_logic)},
    {"keeps_model", FIELD_FLAG, .offset = IN_PROFILE(keeps_model)},
    {"bare_echo", FIELD_FLAG, .offset = IN_PROFILE(bare_echo)},
    {"negative_literals", FIELD_FLAG, .offset = IN_PROFILE(negative_literals)},
    {"lacks", FIELD_TEXTS, IN_PROFILE(base.lacks), .check = check_constructs},
    {"shares", FIELD_WEIGHTS, IN_PROFILE(base.shares), .max = 1000},
    {"latency_ms", FIELD_GROUP, .fields = latency_fields},
    {"commands", FIELD_GROUP, .fields = command_fields},
    {"options", FIELD_GROUP, .fields = option_fields},
    {"by_version", FIELD_LIST, IN_PROFILE(by_version), .fields = note_fields,
     .item_size = sizeof(struct version_note)},
    {"unsound", FIELD_LIST, IN_PROFILE(unsound), .fields = unsound_fields,
     .item_size = sizeof(struct known_fault)},
    {"variants", FIELD_LIST, IN_PROFILE(variants), .fields = variant_fields,
     .item_size = sizeof(struct configuration)},
    {"flags", FIELD_LIST, IN_PROFILE(flags), .fields = solver_flag_fields,
     .item_size = sizeof(struct solver_flag)},
    {"replies", FIELD_LIST, IN_PROFILE(replies), .fields = format_rule_fields,
     .item_size = sizeof(struct format_rule)},
    {"grid", FIELD_GROUP, .fields = grid_fields},
    {"search", FIELD_LIST, IN_PROFILE(search.choices), .fields = choice_fields,
     .item_size = sizeof(struct search_choice)},
    {"retries", FIELD_TEXTS, IN_PROFILE(search.retry_names),
     .line_offset = IN_PROFILE(search.retry_line)},
    {"verifier", FIELD_GROUP, IN_PROFILE(verifier), .fields = verifier_fields},
    {0},
};

static const char *intern_flags(const struct configuration *configuration)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    texts_append(words, &configuration->solver->command);
    texts_append(words, &configuration->flags);
    g_autofree char *pruning = g_strdup_printf("prune:%u", configuration->prune);
    if (configuration->prune)
        g_ptr_array_add(words, pruning);
    g_autofree char *joined = g_strjoinv(" ", (char **)words->pdata + 1);
    g_autofree char *bracketed = g_strconcat("[", joined, "]", NULL);
    return g_intern_string(bracketed);
}

void configuration_link(struct configuration *configuration, const struct solver *solver)
{
    configuration->solver = solver;
    configuration->name = g_intern_string(configuration->name);
    configuration->all_flags = intern_flags(configuration);
    configuration->only = configuration->prune ? VERDICT_UNSAT : configuration->only;
    if (!configuration->logics.count)
        configuration->logics = solver->base.logics;
}

static void list_properties(struct solver *solver, GPtrArray *memory)
{
    struct texts *logics = &solver->base.logics;
    *logics = (struct texts){.items = g_new0(const char *, PROPERTY_COUNT + 1)};
    g_ptr_array_add(memory, logics->items);
    for (enum property property = 0; property < PROPERTY_COUNT; property++)
        if (verifier_setup(&solver->verifier, property))
            logics->items[logics->count++] = property_name(property);
}

static void each_pattern(struct solver *solver, void (*visit)(struct pattern *))
{
    visit(&solver->warning);
    struct known_fault *rules = solver->unsound.items;
    for (size_t i = 0; i < solver->unsound.count; i++)
        visit(&rules[i].says);
}

int profile_parse(struct solver *solver, const GString *text, const struct profile_context *context,
                  GPtrArray *memory, struct error *error)
{
    solver->first_line = 1;
    solver->start_ms = solver->check_ms = UNKNOWN_LATENCY_MS;
    struct reading reading = {0};
    struct schema schema = {profile_fields, &reading, .memory = memory};
    int r = schema_parse(&schema, solver->path, text, solver, error);
    solver->kind = solver->verifier.violation ? KIND_C : KIND_SMT;
    reading = (struct reading){context, solver->kind, *solver};
    if (r < 0 || (r = schema_parse(&schema, solver->path, text, solver, error)) < 0)
        return r;

    if (solver->kind == KIND_C)
        list_properties(solver, memory);
    if (!solver->base.logics.count)
        return error_set(error, -EINVAL, "%s:%u: %s: this key is missing or empty", solver->path,
                         solver->base.line,
                         solver->kind == KIND_C ? "verifier.properties" : "logics");
    if (solver->kind == KIND_C && !solver->verifier.runs_program &&
        !solver->verifier.patterns[OUTPUT_VERDICT].text)
        return error_set(error, -EINVAL, "%s:%u: verifier.output: this key is missing or empty",
                         solver->path, solver->base.line);
    const struct configuration *variants = solver->variants.items;
    for (size_t i = 0; i < solver->variants.count; i++)
        if (variants[i].prune ? solver->kind == KIND_C : !variants[i].flags.count)
            return error_set(error, -EINVAL, "%s:%u: %s", solver->path, variants[i].line,
                             variants[i].prune
                                 ? "variants.prune: only an SMT solver can be pruned for"
                                 : "variants.flags: this key is missing or empty");
    if (!grid_expand(solver, memory))
        return error_set(error, -EINVAL,
                         "%s:%u: grid.axes: a grid can have at most %d configurations",
                         solver->path, solver->grid.line, GRID_MAX_SOLVERS);
    for (size_t i = 0; i < solver_configuration_count(solver); i++)
        configuration_link((struct configuration *)solver_configuration(solver, i), solver);
    if (solver->error_pattern)
        solver->error_regex = g_regex_new(solver->error_pattern, G_REGEX_RAW, 0, NULL);
    verifier_link(&solver->verifier);
    each_pattern(solver, pattern_link);
    return search_space_init(solver, error);
}

void solver_done(struct solver *solver)
{
    g_clear_pointer(&solver->error_regex, g_regex_unref);
    search_space_done(&solver->search);
    verifier_done(&solver->verifier);
    each_pattern(solver, pattern_done);
}

size_t solver_configuration_count(const struct solver *solver)
{
    return 1 + solver->variants.count + solver->grid_configurations.count;
}

const struct configuration *solver_configuration(const struct solver *solver, size_t index)
{
    const struct configuration *variants = solver->variants.items,
                               *grid = solver->grid_configurations.items;
    if (index > solver->variants.count)
        return &grid[index - 1 - solver->variants.count];
    return index == 0 ? &solver->base : &variants[index - 1];
}

bool solver_is_within(const struct solver *solver, struct version_range range)
{
    const char *version = solver->version ? solver->version : solver->current_version;
    return version ? version_is_within(version, range) : !range.up_to;
}

const struct version_note *solver_next_note(const struct solver *solver,
                                            const struct version_note *previous)
{
    const struct version_note *notes = solver->by_version.items;
    for (size_t i = previous ? (size_t)(previous - notes) + 1 : 0; i < solver->by_version.count;
         i++)
        if (solver_is_within(solver, notes[i].versions))
            return &notes[i];
    return NULL;
}

static bool is_among(const struct texts *texts, const char *text)
{
    for (size_t i = 0; i < texts->count; i++)
        if (g_str_equal(texts->items[i], text))
            return true;
    return false;
}

bool solver_lacks(const struct solver *solver, const char *construct)
{
    for (const struct version_note *note = NULL; (note = solver_next_note(solver, note));)
        if (is_among(&note->lacks, construct))
            return true;
    return is_among(&solver->base.lacks, construct);
}

bool solver_notes_flag(const struct solver *solver, size_t offset)
{
    for (const struct version_note *note = NULL; (note = solver_next_note(solver, note));)
        if (G_STRUCT_MEMBER(bool, note, offset))
            return true;
    return false;
}

bool solver_has_command(const struct solver *solver, const char *name)
{
    return patterns_match(&solver->state_commands, name, NULL) ||
           patterns_match(&solver->check_commands, name, NULL) ||
           patterns_match(&solver->query_commands, name, NULL);
}

bool known_fault_applies(const struct known_fault *rule, const struct configuration *configuration)
{
    return solver_is_within(configuration->solver, rule->versions) &&
           (!rule->solvers.count || patterns_match(&rule->solvers, configuration->name, NULL));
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

bool configuration_takes(const struct configuration *configuration, const char *logic)
{
    for (size_t i = 0; i < configuration->recipe.count; i++) {
        const struct texts *logics = &configuration->recipe.choices[i]->logics;
        if (logics->count && !patterns_match(logics, logic, NULL))
            return false;
    }
    return patterns_match(&configuration->logics, logic, NULL);
}

bool configuration_keeps_dialect(const struct configuration *configuration)
{
    const struct recipe *recipe = &configuration->recipe;
    for (size_t i = 0; i < recipe->count; i++)
        if (!recipe->choices[i]->in_dialect)
            return false;
    return recipe->count || !configuration->flags.count;
}

double configuration_share(const struct configuration *configuration, const char *logic)
{
    if (configuration->in_grid)
        return configuration->is_retry;
    /* A logic named in full beats any pattern, however long. */
    const struct weights *shares = &configuration->shares;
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

GPtrArray *configuration_command(const struct configuration *configuration)
{
    const struct solver *solver = configuration->solver;
    GPtrArray *command = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    texts_append(command, &solver->command);
    if (solver->program)
        command->pdata[0] = (char *)solver->program;
    for (const struct version_note *note = NULL; (note = solver_next_note(solver, note));)
        texts_append(command, &note->flags);
    texts_append(command, &configuration->flags);
    return command;
}
