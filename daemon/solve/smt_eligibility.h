/* The eligible set for a script's state, with what is known of the script's dialect. The result
 * never changes, so any thread may read it. */
#pragma once

#include "smt/state.h"
#include "trust/eligibility.h"

struct smt_eligibility {
    struct eligible_set
        eligible; /* its logic is as declared; as inferred if that is missing or ALL */
    const struct solver *native_solver; /* the one solver whose tuning options are set, or NULL */
    bool has_dialect;                   /* something is set that only some solvers understand */
    bool has_history; /* a solver's own commands may make a reply depend on earlier checks */

    GString *basis; /* all that the rules looked at */
};

/* The eligibility for the current state. Returns a new reference to `previous` if nothing that the
 * rules look at has changed. `previous` may be NULL. */
struct smt_eligibility *smt_eligibility_for(const struct smt_state *state, const float *features,
                                            const struct portfolio *portfolio,
                                            struct smt_eligibility *previous);

/* The logic to tell a solver, empty for none. `inferred` is for one that does worse without. */
const char *smt_logic_to_tell(const struct smt_state *state, const struct solver *solver,
                              const char *inferred);

struct smt_eligibility *smt_eligibility_ref(struct smt_eligibility *eligibility);
void smt_eligibility_unref(struct smt_eligibility *eligibility);
