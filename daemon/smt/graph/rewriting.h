/* SMT-LIB's operators in terms of Sibyl's tokens, as pySMT rewrites them. */
#pragma once

#include "smt/graph/terms.h"

struct application {
    uint16_t word;      /* of the vocabulary; 0 for an operator that vsel does not know */
    uint64_t detail;    /* its indices, or the name of an unknown one */
    uint32_t index;     /* the last of those indices */
    uint32_t *operands; /* which may be changed */
    uint32_t count;
};

uint32_t rewrite(struct terms *terms, struct application application);

/* The conjunction of one operand is that operand, and of none is true. */
uint32_t rewrite_conjunction(struct terms *terms, const uint32_t *operands, uint32_t count);
