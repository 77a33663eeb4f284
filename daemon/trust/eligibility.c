#include "trust/eligibility.h"

#include "config/constructs.h"

#include <sodium.h>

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

/* What an input means for all configurations of one solver. */
struct standing {
    const struct solver *solver;
    const char *lacking; /* the input's first construct that the solver lacks, or NULL */
    GPtrArray *faults;   /* of struct known_fault: those that the input can set off */
};

static bool can_set_off(const struct subject *subject, const struct known_fault *rule)
{
    if (!is_in_logics(subject, &rule->logics))
        return false;
    for (size_t i = 0; i < rule->uses.count; i++)
        if (!constructs_hold(rule->uses.items[i], subject->has, subject->input))
            return false;
    return true;
}

static void turn_to(struct standing *standing, const struct subject *subject,
                    const struct solver *solver)
{
    if (standing->solver == solver)
        return;
    standing->solver = solver;
    standing->lacking = first_used(subject, &solver->base.lacks);
    for (const struct version_note *note = NULL;
         !standing->lacking && (note = solver_next_note(solver, note));) {
        if (is_in_logics(subject, &note->logics))
            standing->lacking = first_used(subject, &note->lacks);
    }
    g_ptr_array_set_size(standing->faults, 0);
    const struct known_fault *rules = solver->unsound.items;
    for (size_t i = 0; i < solver->unsound.count; i++)
        if (solver_is_within(solver, rules[i].versions) && can_set_off(subject, &rules[i]))
            g_ptr_array_add(standing->faults, (void *)&rules[i]);
}

static char *obstacle(const struct config *config, const struct subject *subject,
                      const struct configuration *configuration, struct standing *standing,
                      bool *lacks)
{
    const char *left_out = configuration_left_out(config, configuration);
    if (left_out)
        return g_strdup_printf("is left out: %s", left_out);
    if (!configuration_takes(configuration, subject->logic))
        return g_strdup_printf("does not take the %s %s",
                               subject->kind == KIND_C ? "property" : "logic", subject->logic);
    turn_to(standing, subject, configuration->solver);
    const char *lacking =
        standing->lacking ? standing->lacking : first_used(subject, &configuration->lacks);
    *lacks = lacking;
    return lacking ? g_strdup_printf("lacks %s", lacking) : NULL;
}

static void distrust(struct candidate *candidate, const struct known_fault *rule)
{
    for (size_t i = 0; i < rule->verdicts.count; i++) {
        int verdict = verdict_parse(rule->verdicts.items[i]);
        candidate->distrust[verdict] = rule->why;
        if (rule->library)
            candidate->faulty_library[verdict] = g_intern_string(rule->library);
    }
}

static struct candidate make_candidate(const struct configuration *configuration,
                                       const GPtrArray *faults)
{
    struct candidate candidate = {configuration, .only = configuration->only,
                                  .suspicions = g_ptr_array_new(),
                                  .command = configuration_command(configuration),
                                  .rewrites = g_ptr_array_new_null_terminated(1, NULL, TRUE)};
    for (size_t i = 0; i < faults->len; i++) {
        const struct known_fault *rule = faults->pdata[i];
        if (!known_fault_applies(rule, configuration))
            continue;
        texts_append(candidate.command, &rule->cure);
        texts_append(candidate.rewrites, &rule->rewrite);
        if (known_fault_is_cured(rule))
            continue;
        if (rule->says.text)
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
    g_ptr_array_unref(candidate->rewrites);
    g_ptr_array_unref(candidate->suspicions);
}

static void digest(struct eligible_set *eligible)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < eligible->candidates->len; i++) {
        const struct candidate *candidate = eligible_set_at(eligible, i);
        g_autofree char *command = g_strjoinv("\n", (char **)candidate->command->pdata);
        for (size_t v = 0; v < VERDICT_COUNT; v++)
            g_string_append_c(text, candidate->distrust[v] ? '?' : '!');
        g_string_append_printf(text, "%u %s %s %s\n\n", candidate->suspicions->len,
                               candidate->configuration->name,
                               candidate->configuration->solver->version, command);
    }
    crypto_generichash(eligible->digest, sizeof eligible->digest, (uint8_t *)text->str, text->len,
                       NULL, 0);
}

static char *admit(struct eligible_set *eligible, const struct subject *subject,
                   struct candidate candidate)
{
    char *why = subject->prepare(subject->input, &candidate);
    if (why)
        clear_candidate(&candidate);
    else
        g_array_append_val(eligible->candidates, candidate);
    return why;
}

void eligible_set_choose(struct eligible_set *eligible, const struct config *config,
                         const struct portfolio *portfolio, const struct subject *subject)
{
    eligible->config = config;
    eligible->kind = subject->kind;
    g_strlcpy(eligible->logic, subject->logic, sizeof eligible->logic);
    eligible->candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    g_array_set_clear_func(eligible->candidates, clear_candidate);
    g_autoptr(GPtrArray) configurations = portfolio->configurations
                                              ? g_ptr_array_ref(portfolio->configurations)
                                              : configurations_all(config);
    GString *obstacles = g_string_new(NULL), *lacking = g_string_new(NULL);
    g_autoptr(GPtrArray) faults = g_ptr_array_new();
    struct standing standing = {.faults = faults};
    for (size_t i = 0; i < configurations->len; i++) {
        const struct configuration *configuration = configurations->pdata[i];
        if (configuration->solver->kind != subject->kind ||
            (configuration->in_grid && !portfolio->configurations) ||
            (configuration->recipe.count && portfolio->is_chosen &&
             !(configuration->is_retry && configuration->solver == subject->native) &&
             !portfolio->is_chosen(portfolio, configuration, subject->logic)))
            continue;
        bool lacks = false;
        g_autofree char *why = obstacle(config, subject, configuration, &standing, &lacks);
        if (!why)
            why = admit(eligible, subject, make_candidate(configuration, faults));
        if (!why || (!portfolio->named && configuration != &configuration->solver->base))
            continue;
        g_string_append_printf(obstacles, "; %s %s", configuration->name, why);
        if (lacks)
            g_string_append_printf(lacking, "; %s %s", configuration->name, why);
    }
    eligible->obstacles = g_string_free(obstacles, FALSE);
    eligible->lacking = g_string_free(lacking, FALSE);
    digest(eligible);
}

bool eligible_set_find(const struct eligible_set *eligible,
                       const struct configuration *configuration, size_t *index)
{
    for (size_t i = 0; i < eligible->candidates->len; i++) {
        if (eligible_set_at(eligible, i)->configuration != configuration)
            continue;
        if (index)
            *index = i;
        return true;
    }
    return false;
}

const char *candidate_distrust_by_output(const struct candidate *candidate, const char *output,
                                         enum verdict verdict)
{
    for (size_t i = 0; i < candidate->suspicions->len; i++) {
        const struct known_fault *rule = candidate->suspicions->pdata[i];
        for (size_t v = 0; v < rule->verdicts.count; v++)
            if (verdict_parse(rule->verdicts.items[v]) == (int)verdict &&
                pattern_matches(&rule->says, output))
                return rule->why;
    }
    return NULL;
}

void candidate_hold(const struct candidate *candidate, struct answer *answer)
{
    bool has_spoken =
        verdict_is_decided(run_status_verdict(answer->status)) || answer->status == RUN_UNKNOWN;
    if (!candidate->only || !has_spoken || run_status_verdict(answer->status) == candidate->only)
        return;
    answer_clear(answer);
    *answer = (struct answer){
        RUN_UNKNOWN,
        .detail = candidate->configuration->prune
                      ? g_strdup("the pruned query was not proved")
                      : g_strconcat("it can show only ", verdict_name(candidate->only), NULL)};
}

void eligible_set_done(struct eligible_set *eligible)
{
    g_clear_pointer(&eligible->candidates, g_array_unref);
    g_free(eligible->obstacles);
    g_free(eligible->lacking);
}
