/* A query's terms as Sibyl sees them: under its tokens, with definitions expanded, and each stored
 * once. */
#pragma once

#include "base/graph.h"

struct shape {
    uint64_t detail;       /* tells apart shapes of one token: a name, a value, indices */
    uint32_t first, count; /* of its operands, which are earlier shapes */
    uint32_t mark, copy;   /* scratch */
    uint8_t token;
    bool open; /* it has a definition's parameter in it */
};

/* Once it is `spent`, every new shape is shape 0, and the work should be given up. */
struct shapes {
    struct shape *items;
    uint32_t *operands;
    uint64_t *slots; /* a hash above a shape */
    uint32_t count, operand_count, operand_room, slot_count, marks;
    uint64_t last_arguments; /* a hash of those that the marked copies are for */
    size_t work;
    bool spent;
};

void shapes_init(struct shapes *shapes);
void shapes_done(struct shapes *shapes);

static inline uint64_t detail_with(uint64_t detail, uint64_t more)
{
    detail = (detail ^ more) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return detail ^ detail >> 29;
}

/* `shape` gives the token, detail, count and openness. `operands` must not be the store's. A
 * double negation is its operand. */
uint32_t shapes_make(struct shapes *shapes, struct shape shape, const uint32_t *operands);

/* All definitions share their parameters by position, so one that passes its own on to another
 * copies nothing. */
uint32_t shapes_parameter(struct shapes *shapes, uint32_t position);

/* `body` with its parameters replaced by the arguments. */
uint32_t shapes_substitute(struct shapes *shapes, uint32_t body, const uint32_t *arguments,
                           size_t count);

/* NULL past the limits. */
struct graph *shapes_graph(struct shapes *shapes, uint32_t root);
