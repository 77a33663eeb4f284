/* SMT-LIB's operators in terms of Sibyl's tokens, as pySMT rewrites them. */
#pragma once

#include "smt/graph/shapes.h"
#include "term/store.h"

struct rewriter {
    struct shapes shapes;
    struct term_store *store; /* gets the numbers that the rewriting needs */
};

/* The shape of a literal or an operator, given those of its operands, which may be changed. */
uint32_t rewrite(struct rewriter *rewriter, term_t term, uint32_t *operands);

/* The conjunction of one operand is that operand, and of none is true. */
uint32_t rewrite_conjunction(struct shapes *shapes, const uint32_t *operands, uint32_t count);
