/* Makes plans over a lineup's candidates, from a model or from the profiles. Any thread. */
#pragma once

#include "race/round.h"
#include "selector/policy.h"
#include "solve/smt_eligibility.h"

/* The lineup as a policy sees it, with nothing known of the input yet. Free its entries. */
struct selector_input planner_selector_input(const struct eligible_set *eligible);

/* policy_applies, for a lineup. */
bool planner_selector_applies(const struct eligible_set *eligible, const struct selector *selector);

/* The candidates that the model has not seen to be unsound, as in a heat's `only`; NULL for all. */
char *planner_sound_solvers(const struct eligible_set *eligible, const struct selector *selector);

/* What a model is shown of an input. */
struct looks {
    const float *features;
    const float *view; /* of selector_view, or NULL */
};

/* Whether the model applies, and has a network for the lineup's logic. */
bool planner_wants_graph(const struct eligible_set *eligible, const struct selector *selector);

/* Plans for 1, 2, 4 ... up to `lanes` lanes, as a race takes them; with no model, of the fixed
 * schedule. If it `explores`, a few races try out a solver at random. */
GPtrArray *planner_plans(const struct eligible_set *eligible, struct looks looks,
                         const struct selector *selector, size_t lanes, double limit_s,
                         bool explores);

/* Sets who starts a heat before there is a plan. `incumbent` is the solver that won the last one
 * and is still alive, or NULL. */
void planner_open(struct round *round, const struct smt_eligibility *eligibility,
                  const struct smt_state *state, const struct configuration *last_winner);
