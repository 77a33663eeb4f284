#include "race/planner.h"

#include <math.h>

enum { TINY_TERMS = 200 };

/* How long a solver runs alone on a check that may well be trivial, and how long one that is likely
 * to win keeps a single core. */
#define TINY_TRY_S 0.02
#define EASY_TRY_S 0.05
#define LEAD_S 0.25

static const struct solver *solver_at(const struct lineup *lineup, size_t index)
{
    return lineup_candidate(lineup, index)->solver;
}

static bool is_distrusted(const struct model *model, const Stored__Part *part,
                          const struct solver *solver)
{
    return model_distrusts(model, part, solver->name, solver->profile->version);
}

struct occasion planner_occasion(const struct lineup *lineup)
{
    size_t count = lineup->candidates->len;
    struct occasion occasion = {lineup->logic, g_new(struct entry, count), .count = count};
    for (size_t i = 0; i < count; i++) {
        const struct solver *solver = solver_at(lineup, i);
        occasion.entries[i] = (struct entry){solver->name, solver->profile->version,
                                             solver_share(solver, lineup->logic),
                                             lineup_candidate(lineup, i)->futile};
    }
    return occasion;
}

bool planner_model_applies(const struct lineup *lineup, const struct model *model)
{
    if (!model)
        return false;
    struct occasion occasion = planner_occasion(lineup);
    bool applies = policy_applies(model, &occasion);
    g_free(occasion.entries);
    return applies;
}

bool planner_wants_graph(const struct lineup *lineup, const struct model *model)
{
    return planner_model_applies(lineup, model) && model_part(model, lineup->logic)->gnn;
}

char *planner_sound_solvers(const struct lineup *lineup, const struct model *model)
{
    const Stored__Part *part = model ? model_part(model, lineup->logic) : NULL;
    if (!part || !part->n_unsound)
        return NULL;
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < lineup->candidates->len; i++)
        if (!is_distrusted(model, part, solver_at(lineup, i)))
            g_string_append_printf(names, "%s%s", names->len ? "," : "",
                                   solver_at(lineup, i)->name);
    return g_string_free(names, FALSE);
}

GPtrArray *planner_plans(const struct lineup *lineup, struct looks looks, const struct model *model,
                         size_t lanes, double limit_s, bool explores)
{
    struct occasion occasion = planner_occasion(lineup);
    occasion.features = looks.features;
    occasion.view = looks.view;
    g_autoptr(GRand) random = explores ? g_rand_new_with_seed(g_random_int()) : NULL;
    struct exploration exploration =
        explores ? exploration_draw(occasion.count, random) : (struct exploration){0};
    GPtrArray *plans = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free);
    lanes = MIN(lanes, occasion.count);
    for (size_t width = 1; width < 2 * lanes; width *= 2) {
        struct plan *plan = policy_plan(model, &occasion, MIN(width, lanes), limit_s);
        plan_explore(plan, exploration, limit_s);
        g_ptr_array_add(plans, plan);
    }
    g_free(occasion.entries);
    return plans;
}

/* The candidate with the least overhead, or if `quick` is false, with the largest share. */
static const struct solver *pick(const struct lineup *lineup, bool quick, bool incremental)
{
    const struct solver *best = NULL;
    double best_ms = INFINITY, best_share = -1;
    for (size_t i = 0; i < lineup->candidates->len; i++) {
        const struct solver *solver = solver_at(lineup, i);
        double ms = incremental ? solver->profile->check_ms : solver->profile->start_ms;
        double share = solver_share(solver, lineup->logic);
        if (!quick)
            ms = 0;
        else if (solver != &solver->profile->base)
            ms += 1e6;
        if (ms < best_ms || (ms == best_ms && share > best_share)) {
            best = solver;
            best_ms = ms;
            best_share = share;
        }
    }
    return best;
}

/* On most checks, start-up or the round trip is the whole cost. So a tiny script goes first to the
 * solver that starts soonest, and one with many checks to the solver that turns them round soonest.
 */
void planner_open(struct heat *heat, const struct smt_field *field, const struct smt_state *state,
                  const struct solver *incumbent)
{
    const struct lineup *lineup = &field->lineup;
    const struct solver *author = field->author ? &field->author->base : NULL;
    bool tiny = state->script->walker.tally.arity.count < TINY_TERMS;
    bool many_checks =
        !state->whole || state->coming[SMT_CHECK_SAT] || state->coming[SMT_CHECK_SAT_ASSUMING];
    if (lineup_has(lineup, incumbent) || lineup_has(lineup, author) || many_checks) {
        heat->favourite = lineup_has(lineup, incumbent) ? incumbent
                          : lineup_has(lineup, author)  ? author
                                                        : pick(lineup, true, true);
        heat->alone_s = EASY_TRY_S;
        heat->lead_s = LEAD_S;
    } else {
        heat->favourite = pick(lineup, tiny, false);
        heat->alone_s = tiny ? TINY_TRY_S : 0;
        heat->lead_s = tiny ? EASY_TRY_S : 0; /* on a busy machine, it may be about to answer */
    }
    /* If the winner is out, repeating its check is a race like any other. */
    if (!heat_is_check(heat) && (!heat->step.check || heat->favourite == incumbent))
        heat->alone_s = INFINITY;
}
