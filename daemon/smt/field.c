#include "smt/field.h"

#include "base/text.h"

/* What the rules are applied to. */
struct subject {
    const struct smt_state *state;
    struct smt_tally tally; /* with the commands that are still to come */
    const float *features;
    const char *logic;
};

static bool uses(const struct subject *subject, const char *constructs)
{
    return smt_uses(&subject->tally, subject->features, constructs);
}

static const char *first_used(const struct subject *subject, const struct texts *constructs)
{
    for (size_t i = 0; i < constructs->count; i++)
        if (uses(subject, constructs->items[i]))
            return constructs->items[i];
    return NULL;
}

static bool changes_meaning(const struct smt_option *option)
{
    return option->command && option->class == SMT_OPTION_MEANING;
}

/* A variant's flags may bypass what its program's own commands and options ask for. */
static char *dialect_obstacle(const struct smt_state *state, const struct solver *solver)
{
    bool variant = solver != &solver->profile->base;
    GHashTableIter commands;
    void *name, *line;
    g_hash_table_iter_init(&commands, state->own_commands);
    while (g_hash_table_iter_next(&commands, &name, &line))
        if (variant || smt_own_command_effect(solver->profile, name) < 0)
            return g_strdup_printf("does not know %s (line %u)", (char *)name, *(uint32_t *)line);

    for (size_t i = 0; i < state->options.all->len; i++) {
        const struct smt_option *option = state->options.all->pdata[i];
        if (changes_meaning(option) && (variant || !option->stances[solver->profile->index].claim))
            return g_strdup_printf("does not know the option :%s, which can change the meaning",
                                   option->name);
    }
    return NULL;
}

static char *obstacle(const struct subject *subject, const struct solver *solver, bool *lacks)
{
    const char *left_out = config_left_out(subject->state->config, solver);
    if (left_out)
        return g_strdup_printf("is left out: %s", left_out);
    if (!patterns_match(&solver->logics, subject->logic, NULL))
        return g_strdup_printf("does not take the logic %s", subject->logic);
    const char *lacking = first_used(subject, &solver->profile->base.lacks);
    if (!lacking)
        lacking = first_used(subject, &solver->lacks);
    *lacks = lacking;
    return lacking ? g_strdup_printf("lacks %s", lacking)
                   : dialect_obstacle(subject->state, solver);
}

static bool rule_matches(const struct subject *subject, const struct profile *profile,
                         const struct unsoundness *rule)
{
    if (!unsoundness_applies(rule, profile->version) ||
        (rule->logics.count && !patterns_match(&rule->logics, subject->logic, NULL)))
        return false;
    for (size_t i = 0; i < rule->uses.count; i++)
        if (!uses(subject, rule->uses.items[i]))
            return false;
    return true;
}

static struct smt_candidate make_candidate(const struct subject *subject,
                                           const struct solver *solver)
{
    struct smt_candidate candidate = {solver, .command = solver_command(solver)};
    const struct profile *profile = solver->profile;
    const struct unsoundness *rules = profile->unsound.items;
    if (subject->state->incremental)
        texts_append(candidate.command, &profile->incremental_flags);
    for (const struct unsoundness *rule = rules; rules && rule < rules + profile->unsound.count;
         rule++) {
        if (!rule_matches(subject, profile, rule))
            continue;
        texts_append(candidate.command, &rule->cure);
        for (size_t v = 0; !rule->cure.count && v < rule->verdicts.count; v++)
            candidate.distrust[verdict_parse(rule->verdicts.items[v])] = rule->why;
    }
    return candidate;
}

static const struct profile *find_author(const struct smt_state *state)
{
    const struct profile *author = NULL;
    for (size_t i = 0; i < state->options.all->len; i++) {
        const struct smt_option *option = state->options.all->pdata[i];
        const struct profile *claimant = NULL;
        size_t claims = 0;
        for (size_t p = 0; p < state->config->profiles->len; p++) {
            claims += option->stances[p].claim != SMT_OPTION_UNCLAIMED;
            claimant = option->stances[p].claim ? state->config->profiles->pdata[p] : claimant;
        }
        if (!smt_option_matters(option) || claims != 1)
            continue;
        if (author && claimant != author)
            return NULL;
        author = claimant;
    }
    return author;
}

static bool has_own_state(const struct smt_state *state, const struct profile *profile)
{
    GHashTableIter commands;
    void *name;
    g_hash_table_iter_init(&commands, state->own_commands);
    while (g_hash_table_iter_next(&commands, &name, NULL))
        if (smt_own_command_effect(profile, name) != SMT_QUERY)
            return true;
    return false;
}

static void digest(struct smt_field *field)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < field->candidates->len; i++) {
        const struct smt_candidate *candidate = smt_field_candidate(field, i);
        g_autofree char *command = g_strjoinv("\n", (char **)candidate->command->pdata);
        g_string_append_printf(text, "%s %s %d %d %s\n\n", candidate->solver->name,
                               candidate->solver->profile->version,
                               !candidate->distrust[VERDICT_SAT],
                               !candidate->distrust[VERDICT_UNSAT], command);
    }
    crypto_generichash(field->digest, sizeof field->digest, (uint8_t *)text->str, text->len, NULL,
                       0);
}

static void choose(struct smt_field *field, const struct subject *subject,
                   const struct solver *only)
{
    const struct smt_state *state = subject->state;
    g_autoptr(GPtrArray) solvers = config_solvers(state->config);
    GString *obstacles = g_string_new(NULL), *lacking = g_string_new(NULL);
    for (size_t i = 0; i < solvers->len; i++) {
        const struct solver *solver = solvers->pdata[i];
        if (only && solver != only)
            continue;
        bool lacks = false;
        g_autofree char *why = obstacle(subject, solver, &lacks);
        if (!why) {
            struct smt_candidate candidate = make_candidate(subject, solver);
            g_array_append_val(field->candidates, candidate);
        } else if (only || solver == &solver->profile->base) {
            g_string_append_printf(obstacles, "; %s %s", solver->name, why);
            if (lacks)
                g_string_append_printf(lacking, "; %s %s", solver->name, why);
        }
    }
    field->obstacles = g_string_free(obstacles, FALSE);
    field->lacking = g_string_free(lacking, FALSE);
    field->author = find_author(state);
    for (size_t i = 0; i < field->candidates->len; i++)
        field->has_history |= has_own_state(state, smt_field_candidate(field, i)->solver->profile);
    field->has_dialect = g_hash_table_size(state->own_commands) > 0;
    for (size_t i = 0; i < state->options.all->len; i++)
        field->has_dialect |= changes_meaning(state->options.all->pdata[i]);
    digest(field);
}

/* This runs for every check of a session, so it is plain bytes. */
static GString *describe_basis(const struct subject *subject)
{
    const uint64_t counters[] = {subject->tally.traits,
                                 g_hash_table_size(subject->state->own_commands),
                                 subject->state->options.roster};
    size_t features = smt_feature_count();
    GString *basis = g_string_set_size(g_string_sized_new(512), SMT_COMMAND_COUNT + features);
    char *restrict present = basis->str;
    for (size_t i = 0; i < SMT_COMMAND_COUNT; i++)
        present[i] = (char)(subject->tally.commands[i] > 0);
    for (size_t i = 0; i < features; i++)
        present[SMT_COMMAND_COUNT + i] = (char)(subject->features[i] > 0);
    g_string_append_len(basis, (const char *)counters, sizeof counters);
    return g_string_append(basis, subject->logic);
}

static void clear_candidate(void *candidate)
{
    g_ptr_array_unref(((struct smt_candidate *)candidate)->command);
}

struct smt_field *smt_field_for(const struct smt_state *state, const float *features,
                                const struct solver *only, struct smt_field *previous)
{
    char logic[SMT_MAX_LOGIC];
    struct subject subject = {state, state->script->walker.tally, features, logic};
    smt_state_logic(state, logic);
    subject.tally.traits |= state->incremental ? SMT_TRAIT_INCREMENTAL : 0;
    for (size_t kind = 0; kind < SMT_COMMAND_COUNT; kind++)
        if (smt_commands[kind].effect == SMT_QUERY)
            subject.tally.commands[kind] =
                state->coming[kind] || (state->command && state->command->kind == kind);

    g_autoptr(GString) basis = describe_basis(&subject);
    if (previous && g_string_equal(previous->basis, basis))
        return smt_field_ref(previous);
    struct smt_field *field = g_atomic_rc_box_new0(struct smt_field);
    g_strlcpy(field->logic, logic, sizeof field->logic);
    field->basis = g_steal_pointer(&basis);
    field->candidates = g_array_new(FALSE, FALSE, sizeof(struct smt_candidate));
    g_array_set_clear_func(field->candidates, clear_candidate);
    choose(field, &subject, only);
    return field;
}

struct smt_field *smt_field_ref(struct smt_field *field)
{
    return g_atomic_rc_box_acquire(field);
}

static void clear_field(void *data)
{
    struct smt_field *field = data;
    g_array_unref(field->candidates);
    g_free(field->obstacles);
    g_free(field->lacking);
    text_free(field->basis);
}

void smt_field_unref(struct smt_field *field)
{
    g_atomic_rc_box_release_full(field, clear_field);
}
