#include "solve/planner.h"

#include <math.h>

enum { TINY_TERMS = 200 };

/* How long a solver runs alone on a check that may well be trivial, and how long one that is likely
 * to win keeps a single core. */
#define TINY_TRY_S 0.02
#define EASY_TRY_S 0.05
#define LEAD_S 0.25

static const struct configuration *solver_at(const struct eligible_set *eligible, size_t index)
{
    return eligible_set_at(eligible, index)->configuration;
}

static bool is_distrusted(const struct selector *selector, const Stored__Part *part,
                          const struct configuration *configuration)
{
    return selector_distrusts(selector, part, configuration->name, configuration->solver->version);
}

struct selector_input planner_selector_input(const struct eligible_set *eligible)
{
    size_t count = eligible->candidates->len;
    struct selector_input selector_input = {
        eligible->logic, g_new(struct selector_candidate, count), .count = count};
    for (size_t i = 0; i < count; i++) {
        const struct configuration *configuration = solver_at(eligible, i);
        selector_input.entries[i] =
            (struct selector_candidate){configuration->name, configuration->solver->version,
                                        configuration_share(configuration, eligible->logic),
                                        eligible_set_at(eligible, i)->futile};
    }
    return selector_input;
}

bool planner_selector_applies(const struct eligible_set *eligible, const struct selector *selector)
{
    if (!selector)
        return false;
    struct selector_input selector_input = planner_selector_input(eligible);
    bool applies = policy_applies(selector, &selector_input);
    g_free(selector_input.entries);
    return applies;
}

bool planner_wants_graph(const struct eligible_set *eligible, const struct selector *selector)
{
    return planner_selector_applies(eligible, selector) &&
           selector_part(selector, eligible->logic)->gnn;
}

char *planner_sound_solvers(const struct eligible_set *eligible, const struct selector *selector)
{
    const Stored__Part *part = selector ? selector_part(selector, eligible->logic) : NULL;
    if (!part || !part->n_unsound)
        return NULL;
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < eligible->candidates->len; i++)
        if (!is_distrusted(selector, part, solver_at(eligible, i)))
            g_string_append_printf(names, "%s%s", names->len ? "," : "",
                                   solver_at(eligible, i)->name);
    return g_string_free(names, FALSE);
}

GPtrArray *planner_plans(const struct eligible_set *eligible, struct looks looks,
                         const struct selector *selector, size_t lanes, double limit_s,
                         bool explores)
{
    struct selector_input selector_input = planner_selector_input(eligible);
    selector_input.features = looks.features;
    selector_input.view = looks.view;
    g_autoptr(GRand) random = explores ? g_rand_new_with_seed(g_random_int()) : NULL;
    struct exploration exploration =
        explores ? exploration_draw(selector_input.count, random) : (struct exploration){0};
    GPtrArray *plans = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free);
    lanes = MIN(lanes, selector_input.count);
    for (size_t width = 1; width < 2 * lanes; width *= 2) {
        struct plan *plan = policy_plan(selector, &selector_input, MIN(width, lanes), limit_s);
        plan_explore(plan, exploration, limit_s);
        g_ptr_array_add(plans, plan);
    }
    g_free(selector_input.entries);
    return plans;
}

/* The candidate with the least overhead, or if `quick` is false, with the largest share. */
static const struct configuration *pick(const struct eligible_set *eligible, bool quick,
                                        bool incremental)
{
    const struct configuration *best = NULL;
    double best_ms = INFINITY, best_share = -1;
    for (size_t i = 0; i < eligible->candidates->len; i++) {
        const struct configuration *configuration = solver_at(eligible, i);
        double ms = incremental ? configuration->solver->check_ms : configuration->solver->start_ms;
        double share = configuration_share(configuration, eligible->logic);
        if (!quick)
            ms = 0;
        else if (configuration != &configuration->solver->base)
            ms += 1e6;
        if (ms < best_ms || (ms == best_ms && share > best_share)) {
            best = configuration;
            best_ms = ms;
            best_share = share;
        }
    }
    return best;
}

/* On most checks, start-up or the round trip is the whole cost. So a tiny script goes first to the
 * solver that starts soonest, and one with many checks to the solver that turns them round soonest.
 */
void planner_open(struct round *round, const struct smt_eligibility *eligibility,
                  const struct smt_state *state, const struct configuration *last_winner)
{
    const struct eligible_set *eligible = &eligibility->eligible;
    const struct configuration *native_solver =
        eligibility->native_solver ? &eligibility->native_solver->base : NULL;
    bool tiny = state->script->walker.counts.arity.count < TINY_TERMS;
    bool many_checks =
        !state->whole || state->coming[SMT_CHECK_SAT] || state->coming[SMT_CHECK_SAT_ASSUMING];
    if (eligible_set_has(eligible, last_winner) || eligible_set_has(eligible, native_solver) ||
        many_checks) {
        round->presolver = eligible_set_has(eligible, last_winner)     ? last_winner
                           : eligible_set_has(eligible, native_solver) ? native_solver
                                                                       : pick(eligible, true, true);
        round->alone_s = EASY_TRY_S;
        round->lead_s = LEAD_S;
    } else {
        round->presolver = pick(eligible, tiny, false);
        round->alone_s = tiny ? TINY_TRY_S : 0;
        round->lead_s = tiny ? EASY_TRY_S : 0; /* on a busy machine, it may be about to answer */
    }
    /* If the winner is out, repeating its check is a race like any other. */
    if (!round_is_check(round) && (!round->step.check || round->presolver == last_winner))
        round->alone_s = INFINITY;
}
