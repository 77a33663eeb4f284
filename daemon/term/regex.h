/* Regular expressions, matched by Brzozowski's derivatives, which cover complements and
 * intersections too. Their values are kept in a normal form, so that one has few derivatives. */
#pragma once

#include "term/evaluator.h"

term_t evaluate_regex(struct evaluator *evaluator, struct operation operation);

/* The expression for what may follow that character; none if the work runs out. */
term_t regex_derive(struct evaluator *evaluator, term_t regex, uint32_t character);

/* Whether the two match the same strings. */
term_t regex_equal(struct evaluator *evaluator, term_t one, term_t other);

/* Whether it matches the empty string. */
static inline bool regex_is_nullable(const struct evaluator *evaluator, term_t regex)
{
    return term_at(evaluator->store, regex)->nullable;
}

enum { STRING_MAX_CHARACTER = 0x2ffff };
