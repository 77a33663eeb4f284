/* Makes plans over a lineup's candidates, from a model or from the profiles. Any thread. */
#pragma once

#include "model/policy.h"
#include "race/heat.h"
#include "smt/field.h"

/* The lineup as a policy sees it, with nothing known of the input yet. Free its entries. */
struct occasion planner_occasion(const struct lineup *lineup);

/* policy_applies, for a lineup. */
bool planner_model_applies(const struct lineup *lineup, const struct model *model);

/* The candidates that the model has not seen to be unsound, as in a heat's `only`; NULL for all. */
char *planner_sound_solvers(const struct lineup *lineup, const struct model *model);

/* What a model is shown of an input. */
struct looks {
    const float *features;
    const float *view; /* of model_view, or NULL */
};

/* Whether the model applies, and has a network for the lineup's logic. */
bool planner_wants_graph(const struct lineup *lineup, const struct model *model);

/* Plans for 1, 2, 4 ... up to `lanes` lanes, as a race takes them; with no model, of the fixed
 * schedule. If it `explores`, a few races try out a solver at random. */
GPtrArray *planner_plans(const struct lineup *lineup, struct looks looks, const struct model *model,
                         size_t lanes, double limit_s, bool explores);

/* Sets who starts a heat before there is a plan. `incumbent` is the solver that won the last one
 * and is still alive, or NULL. */
void planner_open(struct heat *heat, const struct smt_field *field, const struct smt_state *state,
                  const struct solver *incumbent);
