/* The lineup for a script's state, with what is known of its dialect. A field never changes, so any
 * thread may read it. */
#pragma once

#include "config/lineup.h"
#include "smt/state.h"

struct smt_field {
    struct lineup lineup; /* its logic is as declared; as inferred if that is missing or ALL */
    const struct profile *author; /* the one solver whose tuning options are set, or NULL */
    bool has_dialect;             /* something is set that only some solvers understand */
    bool has_history; /* a solver's own commands may make a reply depend on earlier checks */

    GString *basis; /* all that the rules looked at */
};

/* The field for the state now. That is `previous`, with a new reference, if nothing that the rules
 * look at has changed. It may be NULL. */
struct smt_field *smt_field_for(const struct smt_state *state, const float *features,
                                const struct roster *roster, struct smt_field *previous);
struct smt_field *smt_field_ref(struct smt_field *field);
void smt_field_unref(struct smt_field *field);
