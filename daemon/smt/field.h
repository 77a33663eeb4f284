/* The solvers that may answer a state, and which of their verdicts count alone. Rules decide this,
 * never the model. A field never changes, so any thread may read it. */
#pragma once

#include "smt/state.h"

struct smt_candidate {
    const struct solver *solver;
    const char *distrust[VERDICT_COUNT]; /* why that verdict does not count alone, or NULL */
    GPtrArray *command;                  /* with the flags that cure its faults on this state */
};

struct smt_field {
    char logic[SMT_MAX_LOGIC]; /* as declared; as inferred if that is missing or ALL */
    GArray *candidates;        /* of struct smt_candidate */
    char *obstacles;           /* why each other program is out */
    char *lacking;             /* the same, for only those that are installed and take the logic */
    const struct profile *author; /* the one solver whose tuning options are set, or NULL */
    bool has_dialect;             /* something is set that only some solvers understand */
    bool has_history; /* a solver's own commands may make a reply depend on earlier checks */
    uint8_t digest[SMT_KEY_BYTES]; /* of the candidates' versions, commands and trust */

    GString *basis; /* all that the rules looked at */
};

/* The field for the state now. That is `previous`, with a new reference, if nothing that the rules
 * look at has changed. `only` limits the candidates to one solver. Both may be NULL. */
struct smt_field *smt_field_for(const struct smt_state *state, const float *features,
                                const struct solver *only, struct smt_field *previous);
struct smt_field *smt_field_ref(struct smt_field *field);
void smt_field_unref(struct smt_field *field);

static inline const struct smt_candidate *smt_field_candidate(const struct smt_field *field,
                                                              size_t index)
{
    return &g_array_index(field->candidates, struct smt_candidate, index);
}
