/* Floats, as IEEE 754 and SMT-LIB define them: each operation is exact, and is then rounded. A
 * float's value is its bits, and each sort has one NaN. */
#pragma once

#include "term/evaluator.h"

/* Of `fp` over three literals, or of a name such as +oo. */
term_t float_literal(struct term_store *store, enum term_op op, term_t sort, const term_t *fields);

term_t evaluate_float(struct evaluator *evaluator, struct operation operation);
