#include "config/lineup.h"

#include <sodium.h>

bool constructs_hold(const char *constructs, bool (*has)(const void *, const char *),
                     const void *input)
{
    g_auto(GStrv) names = g_strsplit(constructs, " ", -1);
    bool found = false;
    for (char **name = names; *name; name++) {
        if (!g_str_equal(*name, CONSTRUCT_CONJUNCTION))
            found = found || (**name && has(input, *name));
        else if (found)
            found = false;
        else
            return false;
    }
    return found;
}

static const char *first_used(const struct subject *subject, const struct texts *constructs)
{
    for (size_t i = 0; i < constructs->count; i++)
        if (constructs_hold(constructs->items[i], subject->has, subject->input))
            return constructs->items[i];
    return NULL;
}

static bool is_in_logics(const struct subject *subject, const struct texts *logics)
{
    return !logics->count || patterns_match(logics, subject->logic, NULL);
}

/* The first construct of the input that the solver lacks, or NULL. */
static const char *first_lacking(const struct subject *subject, const struct roster *roster,
                                 const struct solver *solver)
{
    const struct profile *profile = solver->profile;
    const char *lacking = first_used(subject, &profile->base.lacks);
    for (const struct version_note *note = NULL;
         !lacking && (note = profile_next_note(profile, note));) {
        if (!is_in_logics(subject, &note->logics))
            continue;
        lacking = first_used(subject, &note->lacks);
        if (!lacking && profile != roster->persona)
            lacking = first_used(subject, &note->lacks_for_others);
    }
    return lacking ? lacking : first_used(subject, &solver->lacks);
}

static char *obstacle(const struct config *config, const struct roster *roster,
                      const struct subject *subject, const struct solver *solver, bool *lacks)
{
    const char *left_out = config_left_out(config, solver);
    if (left_out)
        return g_strdup_printf("is left out: %s", left_out);
    if (!patterns_match(&solver->logics, subject->logic, NULL))
        return g_strdup_printf("does not take the %s %s",
                               subject->kind == KIND_C ? "property" : "logic", subject->logic);
    const char *lacking = first_lacking(subject, roster, solver);
    *lacks = lacking;
    return lacking ? g_strdup_printf("lacks %s", lacking) : NULL;
}

static bool rule_matches(const struct subject *subject, const struct solver *solver,
                         const struct unsoundness *rule)
{
    if (!unsoundness_applies(rule, solver) || !is_in_logics(subject, &rule->logics))
        return false;
    for (size_t i = 0; i < rule->uses.count; i++)
        if (!constructs_hold(rule->uses.items[i], subject->has, subject->input))
            return false;
    return true;
}

static void distrust(struct candidate *candidate, const struct unsoundness *rule)
{
    for (size_t i = 0; i < rule->verdicts.count; i++) {
        int verdict = verdict_parse(rule->verdicts.items[i]);
        candidate->distrust[verdict] = rule->why;
        if (rule->library)
            candidate->faulty_library[verdict] = g_intern_string(rule->library);
    }
}

static struct candidate make_candidate(const struct subject *subject, const struct solver *solver)
{
    struct candidate candidate = {solver, .suspicions = g_ptr_array_new(),
                                  .command = solver_command(solver)};
    const struct unsoundness *rules = solver->profile->unsound.items;
    for (size_t i = 0; i < solver->profile->unsound.count; i++) {
        const struct unsoundness *rule = &rules[i];
        if (!rule_matches(subject, solver, rule))
            continue;
        if (rule->cure.count)
            texts_append(candidate.command, &rule->cure);
        else if (rule->says.text)
            g_ptr_array_add(candidate.suspicions, (void *)rule);
        else
            distrust(&candidate, rule);
    }
    return candidate;
}

static void clear_candidate(void *data)
{
    struct candidate *candidate = data;
    g_ptr_array_unref(candidate->command);
    g_ptr_array_unref(candidate->suspicions);
}

static void digest(struct lineup *lineup)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < lineup->candidates->len; i++) {
        const struct candidate *candidate = lineup_candidate(lineup, i);
        g_autofree char *command = g_strjoinv("\n", (char **)candidate->command->pdata);
        for (size_t v = 0; v < VERDICT_COUNT; v++)
            g_string_append_c(text, candidate->distrust[v] ? '?' : '!');
        g_string_append_printf(text, "%u %s %s %s\n\n", candidate->suspicions->len,
                               candidate->solver->name, candidate->solver->profile->version,
                               command);
    }
    crypto_generichash(lineup->digest, sizeof lineup->digest, (uint8_t *)text->str, text->len, NULL,
                       0);
}

static char *admit(struct lineup *lineup, const struct subject *subject,
                   const struct solver *solver)
{
    struct candidate candidate = make_candidate(subject, solver);
    char *why = subject->prepare(subject->input, &candidate);
    if (why)
        clear_candidate(&candidate);
    else
        g_array_append_val(lineup->candidates, candidate);
    return why;
}

void lineup_choose(struct lineup *lineup, const struct config *config, const struct roster *roster,
                   const struct subject *subject)
{
    g_strlcpy(lineup->logic, subject->logic, sizeof lineup->logic);
    lineup->candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    g_array_set_clear_func(lineup->candidates, clear_candidate);
    g_autoptr(GPtrArray) solvers =
        roster->solvers ? g_ptr_array_ref(roster->solvers) : config_solvers(config);
    GString *obstacles = g_string_new(NULL), *lacking = g_string_new(NULL);
    for (size_t i = 0; i < solvers->len; i++) {
        const struct solver *solver = solvers->pdata[i];
        if (solver->profile->kind != subject->kind || (solver->in_grid && !roster->solvers))
            continue;
        bool lacks = false;
        g_autofree char *why = obstacle(config, roster, subject, solver, &lacks);
        if (!why)
            why = admit(lineup, subject, solver);
        if (!why || (!roster->named && solver != &solver->profile->base))
            continue;
        g_string_append_printf(obstacles, "; %s %s", solver->name, why);
        if (lacks)
            g_string_append_printf(lacking, "; %s %s", solver->name, why);
    }
    lineup->obstacles = g_string_free(obstacles, FALSE);
    lineup->lacking = g_string_free(lacking, FALSE);
    digest(lineup);
}

bool lineup_has(const struct lineup *lineup, const struct solver *solver)
{
    for (size_t i = 0; i < lineup->candidates->len; i++)
        if (lineup_candidate(lineup, i)->solver == solver)
            return true;
    return false;
}

void lineup_done(struct lineup *lineup)
{
    g_clear_pointer(&lineup->candidates, g_array_unref);
    g_free(lineup->obstacles);
    g_free(lineup->lacking);
}
