/* Applies operators and symbols to operands of the right sorts, and works out the result's sort.
 *
 * As in the solvers, an integer may stand where a real belongs, and is converted. An operand of
 * unknown sort is accepted anywhere: it never gets a value. A literal that takes an operator to
 * write, such as (- (/ 1 3)), becomes one node. Each function returns TERM_NONE if the sorts do not
 * fit, and may change `operands`. */
#pragma once

#include "term/store.h"

struct term_application {
    uint32_t index[2];
    term_t sort; /* as in (as nil (List Int)); or none */
    term_t *operands;
    uint32_t count;
};

term_t term_apply(struct term_store *store, enum term_op op, struct term_application application);
term_t term_apply_symbol(struct term_store *store, uint32_t symbol,
                         struct term_application application);

/* Whether `operand` was made by that constructor. */
term_t term_apply_tester(struct term_store *store, uint32_t constructor, term_t operand);

/* The term, where one of that sort is needed. */
term_t term_coerce(struct term_store *store, term_t term, term_t sort);
