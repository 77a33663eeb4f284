#include "race/planner.h"

#include <math.h>

enum {
    LEAST_INSTANCES = 5, /* with fewer, the profiles know more than the model */
    TINY_TERMS = 200,
};

/* How long a solver runs alone on a check that may well be trivial, and how long one that is likely
 * to win keeps a single core. */
#define TINY_TRY_S 0.02
#define EASY_TRY_S 0.05
#define LEAD_S 0.25

static const struct solver *solver_at(const struct lineup *lineup, size_t index)
{
    return lineup_candidate(lineup, index)->solver;
}

static int column_of(const struct model *model, const Stored__Part *part,
                     const struct solver *solver)
{
    return model_column(model, part, solver->name, solver->profile->version);
}

static bool is_distrusted(const struct model *model, const Stored__Part *part,
                          const struct solver *solver)
{
    return model_distrusts(model, part, solver->name, solver->profile->version);
}

bool planner_model_applies(const struct lineup *lineup, const struct model *model)
{
    const Stored__Part *part = model ? model_part(model, lineup->logic) : NULL;
    if (!part || part->instances < LEAST_INSTANCES)
        return false;
    size_t known = 0;
    for (size_t i = 0; i < lineup->candidates->len; i++)
        known += column_of(model, part, solver_at(lineup, i)) != MODEL_UNKNOWN;
    return known >= 2;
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

int *planner_columns(const struct lineup *lineup, const struct model *model)
{
    const Stored__Part *part = model_part(model, lineup->logic);
    int *columns = g_new(int, lineup->candidates->len);
    for (size_t i = 0; i < lineup->candidates->len; i++) {
        const struct solver *solver = solver_at(lineup, i);
        bool out = lineup_candidate(lineup, i)->futile || is_distrusted(model, part, solver);
        columns[i] = out ? MODEL_PRUNED : column_of(model, part, solver);
    }
    return columns;
}

struct plan *planner_plan(const struct lineup *lineup, struct looks looks,
                          const struct model *model, size_t lanes, double limit_s)
{
    size_t solvers = lineup->candidates->len;
    if (!model) {
        g_autofree double *shares = g_new(double, solvers);
        for (size_t i = 0; i < solvers; i++)
            shares[i] = lineup_candidate(lineup, i)->futile
                            ? 0
                            : solver_share(solver_at(lineup, i), lineup->logic);
        return plan_from_shares(shares, solvers, lanes, limit_s);
    }

    g_autofree int *columns = planner_columns(lineup, model);
    return model_plan(model, &(struct plan_request){model_part(model, lineup->logic),
                                                    looks.features, columns, solvers, lanes,
                                                    .limit_s = limit_s, .view = looks.view});
}

GPtrArray *planner_plans(const struct lineup *lineup, struct looks looks, const struct model *model,
                         size_t lanes, double limit_s)
{
    GPtrArray *plans = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free);
    lanes = MIN(lanes, lineup->candidates->len);
    for (size_t width = 1; width < lanes; width *= 2)
        g_ptr_array_add(plans, planner_plan(lineup, looks, model, width, limit_s));
    g_ptr_array_add(plans, planner_plan(lineup, looks, model, lanes, limit_s));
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

static bool is_candidate(const struct lineup *lineup, const struct solver *solver)
{
    for (size_t i = 0; i < lineup->candidates->len; i++)
        if (solver_at(lineup, i) == solver)
            return true;
    return false;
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
    if (is_candidate(lineup, incumbent) || is_candidate(lineup, author) || many_checks) {
        heat->favourite = is_candidate(lineup, incumbent) ? incumbent
                          : is_candidate(lineup, author)  ? author
                                                          : pick(lineup, true, true);
        heat->alone_s = EASY_TRY_S;
        heat->lead_s = LEAD_S;
    } else {
        heat->favourite = pick(lineup, tiny, false);
        heat->alone_s = heat->lead_s = tiny ? TINY_TRY_S : 0;
    }
    if (!heat_is_check(heat))
        heat->alone_s = INFINITY;
}
