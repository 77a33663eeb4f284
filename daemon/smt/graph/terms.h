/* The terms of a query, each stored once, under Sibyl's tokens. */
#pragma once

#include "base/graph.h"

/* As much of a sort as the rewriting needs. An array's is SORT_ARRAY more than its elements'. */
enum { SORT_OTHER, SORT_BOOL, SORT_INT, SORT_REAL, SORT_ARRAY };

struct term {
    uint64_t detail;       /* tells apart terms of one token: a name, a value, indices */
    uint32_t first, count; /* of its operands, which are earlier terms */
    uint32_t mark, copy;   /* scratch */
    uint8_t token, sort;
    bool open; /* it has a definition's parameter in it */
};

/* Once it is `spent`, every new term is term 0, and the work should be given up. */
struct terms {
    struct term *items;
    uint32_t *operands;
    uint64_t *slots; /* a hash above a term */
    uint32_t count, operand_count, operand_room, slot_count, marks;
    uint64_t last_arguments; /* a hash of those that the marked copies are for */
    size_t work;
    bool spent;
};

void terms_init(struct terms *terms);
void terms_done(struct terms *terms);

static inline uint64_t detail_with(uint64_t detail, uint64_t more)
{
    detail = (detail ^ more) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return detail ^ detail >> 29;
}

/* `shape` gives the token, sort, detail, count and openness. `operands` must not be the store's. A
 * double negation is its operand. */
uint32_t terms_make(struct terms *terms, struct term shape, const uint32_t *operands);

/* All definitions share their parameters by position, so one that passes its own on to another
 * copies nothing. */
uint32_t terms_parameter(struct terms *terms, uint32_t position, uint8_t sort);

/* `body` with its parameters replaced by the arguments. */
uint32_t terms_substitute(struct terms *terms, uint32_t body, const uint32_t *arguments,
                          size_t count);

/* NULL past the limits. */
struct graph *terms_graph(struct terms *terms, uint32_t root);
