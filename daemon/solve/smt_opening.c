#include "solve/smt_opening.h"

#include <math.h>

enum { TINY_TERMS = 200 };

#define TINY_TRY_S 0.02 /* that a solver runs alone on a tiny script */
#define EASY_TRY_S 0.05 /* the same in a script with many checks, most of which are easy */
#define LEAD_S 0.25     /* that a solver which is likely to win keeps a core */

enum criterion { FASTEST_START, FASTEST_ROUND_TRIP, LARGEST_SHARE };

/* Ties go to the larger share of the built-in schedule. */
static size_t pick(const struct eligible_set *eligible, enum criterion criterion)
{
    size_t best = NO_SOLVER;
    double best_ms = INFINITY, best_share = -1;
    for (size_t i = 0; i < eligible->candidates->len; i++) {
        const struct configuration *configuration = eligible_set_at(eligible, i)->configuration;
        const struct solver *solver = configuration->solver;
        double ms = criterion == FASTEST_START ? solver->start_ms : solver->check_ms;
        double share = configuration_share(configuration, eligible->logic);
        if (criterion == LARGEST_SHARE)
            ms = 0;
        else if (configuration != &solver->base) /* its overhead is not known */
            ms += 1e6;
        if (eligible_set_at(eligible, i)->only) /* it may turn out to be of no use */
            continue;
        if (ms < best_ms || (ms == best_ms && share > best_share)) {
            best = i;
            best_ms = ms;
            best_share = share;
        }
    }
    return best;
}

struct opening smt_opening(const struct round *round, const struct smt_eligibility *eligibility,
                           const struct smt_state *state, const struct configuration *last_winner)
{
    const struct eligible_set *eligible = &eligibility->eligible;
    const struct solver *native = eligibility->native_solver;
    bool many_checks =
        !state->whole || state->coming[SMT_CHECK_SAT] || state->coming[SMT_CHECK_SAT_ASSUMING];
    bool tiny = state->script->walker.counts.arity.count < TINY_TERMS;

    struct opening opening = {NO_SOLVER, EASY_TRY_S, LEAD_S};
    bool winner_opens = eligible_set_find(eligible, last_winner, &opening.presolver);
    if (!winner_opens &&
        !(native && eligible_set_find(eligible, &native->base, &opening.presolver))) {
        if (many_checks)
            opening.presolver = pick(eligible, FASTEST_ROUND_TRIP);
        else if (tiny) /* it keeps its core a little longer, in case the machine is busy */
            opening = (struct opening){pick(eligible, FASTEST_START), TINY_TRY_S, EASY_TRY_S};
        else
            opening = (struct opening){.presolver = pick(eligible, LARGEST_SHARE)};
    }
    /* One solver is enough for a reply, unless it must first repeat another's check. */
    if (!round->demands.is_check && (!round->repeats_check || winner_opens))
        opening.alone_s = INFINITY;
    return opening;
}
