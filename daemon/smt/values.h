/* Checks whether the values in a reply to get-value or get-model can be passed on to the caller. */
#pragma once

#include "smt/state.h"
#include "smt/tokens.h"

/* From the best to the worst. */
enum smt_fitness {
    SMT_FIT,
    SMT_FOREIGN,     /* exact, but in a form that the caller's own solver would not give */
    SMT_UNEVALUATED, /* something else, such as a quantified formula, stands for a value */
    SMT_ROUNDED,     /* an approximation */
};

/* Rates `source`'s reply to the state's command. A reply to any other kind of command is fit. */
enum smt_fitness smt_values_fitness(const struct smt_state *state, const struct solver *source,
                                    const char *reply);

/* Whether the entry of a model at `at` is (define-fun NAME (PARAMETERS) SORT VALUE). */
bool smt_values_is_definition(const struct smt_tokens *model, size_t at);

/* Whether that definition is of a constant or function that the script has declared. */
bool smt_values_is_declared(const struct smt_state *state, const struct smt_tokens *model,
                            size_t at);

/* Whether that definition only repeats one of the script's own, or a named formula. */
bool smt_values_repeats_script(const struct smt_state *state, const struct smt_tokens *model,
                               size_t at);
