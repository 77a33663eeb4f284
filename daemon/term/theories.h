/* The meaning of each theory's operators. Each function gives a value, or none if it cannot
 * tell. */
#pragma once

#include "term/evaluator.h"

/* For a divisor of zero, it is the caller who looks into the model. */
term_t evaluate_arithmetic(struct evaluator *evaluator, struct operation operation);
term_t evaluate_bits(struct evaluator *evaluator, struct operation operation);
term_t evaluate_string(struct evaluator *evaluator, struct operation operation);

/* The number of a bit-vector in two's complement. */
void bits_signed(const struct term_store *store, term_t value, mpz_ptr number);

/* Whether two values of one sort are equal. */
term_t values_equal(struct evaluator *evaluator, term_t one, term_t other);
term_t values_distinct(struct evaluator *evaluator, const term_t *values, uint32_t count);

/* An array without the stores that are overwritten or change nothing. */
term_t array_tidied(struct evaluator *evaluator, term_t array);

/* Whether a comparison's result satisfies <, <=, > or >=, which `relation` counts from 0. */
static inline bool order_holds(unsigned relation, int order)
{
    return order == 0 ? relation % 2 : (order > 0) == (relation >= 2);
}
