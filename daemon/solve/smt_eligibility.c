#include "solve/smt_eligibility.h"

#include "base/text.h"

enum { FEWEST_TO_PRUNE = 50 }; /* of assertions */

/* What the rules are applied to. */
struct view {
    const struct smt_state *state;
    struct smt_feature_counts counts; /* with the commands that are still to come */
    const float *features;
    const char *logic;
};

static bool has(const void *input, const char *construct)
{
    const struct view *view = input;
    return smt_has(&view->counts, view->features, construct) ||
           g_hash_table_contains(view->state->own_commands, construct);
}

static bool changes_meaning(const struct smt_option *option)
{
    return option->command && option->class == SMT_OPTION_MEANING;
}

/* A variant's flags may bypass what its program's own commands and options ask for. */
static char *dialect_obstacle(const struct smt_state *state,
                              const struct configuration *configuration)
{
    bool variant = !configuration_keeps_dialect(configuration);
    GHashTableIter commands;
    void *name, *line;
    g_hash_table_iter_init(&commands, state->own_commands);
    while (g_hash_table_iter_next(&commands, &name, &line)) {
        int effect = smt_own_command_effect(configuration->solver, name);
        if (variant || effect < 0 || (configuration->flags.count && effect != SMT_QUERY))
            return g_strdup_printf("does not know %s (line %u)", (char *)name, *(uint32_t *)line);
    }

    for (size_t i = 0; i < state->options.all->len; i++) {
        const struct smt_option *option = state->options.all->pdata[i];
        if (changes_meaning(option) &&
            (variant || !option->stances[configuration->solver->index].claim))
            return g_strdup_printf("does not know the option :%s, which can change the meaning",
                                   option->name);
    }
    return NULL;
}

static bool is_worth_pruning(const struct view *view)
{
    return view->counts.commands[SMT_ASSERT] >= FEWEST_TO_PRUNE;
}

static char *prepare(const void *input, struct candidate *candidate)
{
    const struct view *view = input;
    const struct smt_state *state = view->state;
    if (candidate->configuration->prune && !is_worth_pruning(view))
        return g_strdup_printf("takes only scripts with at least %d assertions", FEWEST_TO_PRUNE);
    /* A proof that fails must get the replies of the solver that the script was written for. */
    if (smt_options_has(&state->options, SMT_OPTION_MEANING) &&
        candidate->configuration->recipe.count) {
        if (candidate->only == VERDICT_SAT)
            return g_strdup("cannot prove anything, and may not show models in this dialect");
        candidate->only = VERDICT_UNSAT;
    }
    bool may_ask_values = !state->whole || view->counts.commands[SMT_GET_MODEL] ||
                          view->counts.commands[SMT_GET_VALUE];
    for (const struct version_note *note = NULL;
         may_ask_values && (note = solver_next_note(candidate->configuration->solver, note));)
        texts_append(candidate->command, &note->value_flags);
    guint at;
    if (candidate->configuration->solver == state->emulated_solver && state->format.without_flag &&
        g_ptr_array_find_with_equal_func(candidate->command, state->format.without_flag,
                                         g_str_equal, &at))
        g_ptr_array_remove_index(candidate->command, at);
    if (state->incremental)
        texts_append(candidate->command, &candidate->configuration->solver->incremental_flags);
    return dialect_obstacle(state, candidate->configuration);
}

static const struct solver *find_native_solver(const struct smt_state *state)
{
    const struct solver *native_solver = NULL;
    for (size_t i = 0; i < state->options.all->len; i++) {
        const struct smt_option *option = state->options.all->pdata[i];
        const struct solver *claimant = NULL;
        size_t claims = 0;
        for (size_t p = 0; p < state->config->solvers->len; p++) {
            claims += option->stances[p].claim != SMT_OPTION_UNCLAIMED;
            claimant = option->stances[p].claim ? state->config->solvers->pdata[p] : claimant;
        }
        if (!smt_option_matters(option) || claims != 1)
            continue;
        if (native_solver && claimant != native_solver)
            return NULL;
        native_solver = claimant;
    }
    return native_solver;
}

static bool has_own_state(const struct smt_state *state, const struct solver *solver)
{
    GHashTableIter commands;
    void *name;
    g_hash_table_iter_init(&commands, state->own_commands);
    while (g_hash_table_iter_next(&commands, &name, NULL))
        if (smt_own_command_effect(solver, name) != SMT_QUERY)
            return true;
    return false;
}

static void choose(struct smt_eligibility *eligibility, const struct view *view,
                   const struct portfolio *portfolio)
{
    const struct smt_state *state = view->state;
    eligibility->native_solver = find_native_solver(state);
    eligible_set_choose(
        &eligibility->eligible, state->config, portfolio,
        &(struct subject){KIND_SMT, view->logic, view, has, prepare, eligibility->native_solver});
    for (size_t i = 0; i < eligibility->eligible.candidates->len; i++)
        eligibility->has_history |=
            has_own_state(state, eligible_set_at(&eligibility->eligible, i)->configuration->solver);
    eligibility->has_dialect = g_hash_table_size(state->own_commands) > 0 ||
                               smt_options_has(&state->options, SMT_OPTION_MEANING);
}

/* A query that is still to come keeps out the solvers that lack it, so that nobody has to repeat
 * the check. But the caller's own solver stays in, since only it gives the replies the caller
 * expects. */
static bool is_in_view(const struct smt_state *state, size_t query)
{
    if (state->command && state->command->kind == query)
        return true;
    return state->coming[query] &&
           !(state->emulated_solver &&
             solver_lacks(state->emulated_solver, smt_commands[query].name));
}

/* This runs for every check of a session, so it is plain bytes. */
static GString *describe_basis(const struct view *view)
{
    const uint64_t counters[] = {view->counts.traits, g_hash_table_size(view->state->own_commands),
                                 view->state->options.eligibility_serial, is_worth_pruning(view)};
    size_t features = smt_feature_count();
    GString *basis = g_string_set_size(g_string_sized_new(512), SMT_COMMAND_COUNT + features);
    char *restrict present = basis->str;
    for (size_t i = 0; i < SMT_COMMAND_COUNT; i++)
        present[i] = (char)(view->counts.commands[i] > 0);
    for (size_t i = 0; i < features; i++)
        present[SMT_COMMAND_COUNT + i] = (char)(view->features[i] > 0);
    g_string_append_len(basis, (const char *)counters, sizeof counters);
    return g_string_append(basis, view->logic);
}

struct smt_eligibility *smt_eligibility_for(const struct smt_state *state, const float *features,
                                            const struct portfolio *portfolio,
                                            struct smt_eligibility *previous)
{
    char logic[SMT_MAX_LOGIC];
    struct view view = {state, state->script->walker.counts, features, logic};
    smt_state_logic(state, logic);
    view.counts.traits |= state->incremental ? SMT_TRAIT_INCREMENTAL : 0;
    view.counts.traits |= smt_logic_is_open(state->declared_logic) ? SMT_TRAIT_OPEN_LOGIC : 0;
    for (size_t kind = 0; kind < SMT_COMMAND_COUNT; kind++)
        if (smt_commands[kind].effect == SMT_QUERY)
            view.counts.commands[kind] = is_in_view(state, kind);

    g_autoptr(GString) basis = describe_basis(&view);
    if (previous && g_string_equal(previous->basis, basis))
        return smt_eligibility_ref(previous);
    struct smt_eligibility *eligibility = g_atomic_rc_box_new0(struct smt_eligibility);
    eligibility->basis = g_steal_pointer(&basis);
    choose(eligibility, &view, portfolio);
    return eligibility;
}

/* A stream's logic can grow with any command, so only a whole script's is worth inferring. */
const char *smt_logic_to_tell(const struct smt_state *state, const struct solver *solver,
                              const char *inferred)
{
    if (!smt_logic_is_open(state->declared_logic) || !solver->infer_logic)
        return state->declared_logic;
    return state->whole ? inferred : "ALL";
}

struct smt_eligibility *smt_eligibility_ref(struct smt_eligibility *eligibility)
{
    return g_atomic_rc_box_acquire(eligibility);
}

static void clear_eligibility(void *data)
{
    struct smt_eligibility *eligibility = data;
    eligible_set_done(&eligibility->eligible);
    text_free(eligibility->basis);
}

void smt_eligibility_unref(struct smt_eligibility *eligibility)
{
    g_atomic_rc_box_release_full(eligibility, clear_eligibility);
}
