/* Makes sorts, and fills in their parameters. A sort past a limit is TERM_NONE. */
#pragma once

#include "term/store.h"

enum {
    SORT_MAX_SIZE = 256, /* written out; this bounds every recursion over a sort */
    SORT_MAX_BITS = 1 << 24,
    SORT_MAX_EXPONENT_BITS = 16,
    SORT_MAX_PARAMETERS = 32,
};

term_t sort_bits(struct term_store *store, uint64_t width);
term_t sort_float(struct term_store *store, uint32_t exponent, uint32_t significand);
term_t sort_array(struct term_store *store, term_t index, term_t element);
term_t sort_parameter(struct term_store *store, uint32_t position);

/* A sort of any of the kinds that have parameters. `name` is its first index. */
term_t sort_make(struct term_store *store, enum term_op op, uint32_t name, const term_t *parameters,
                 uint32_t count);

/* `pattern` with the arguments in place of its parameters. None if it needs one that is none. */
term_t sort_instantiate(struct term_store *store, term_t pattern,
                        const term_t arguments[SORT_MAX_PARAMETERS]);

/* Sets the arguments that are still none to what makes `pattern` like `sort`, where it can. */
void sort_infer(const struct term_store *store, term_t pattern, term_t sort,
                term_t arguments[SORT_MAX_PARAMETERS]);

/* The sort that a field has in this instance of its datatype. */
term_t sort_of_field(struct term_store *store, uint32_t field, term_t datatype);

/* 0 unless it is the sort of a bit-vector. */
static inline uint32_t sort_width(const struct term_store *store, term_t sort)
{
    return term_op(store, sort) == OP_SORT_BITS ? term_at(store, sort)->index[0] : 0;
}
