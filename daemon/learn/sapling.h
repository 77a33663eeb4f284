/* A tree while it grows, with its nodes laid out as model/forest.h says. */
#pragma once

#include "learn/lesson.h"

struct sapling {
    GArray *nodes;
    GArray *leaves; /* of four-byte numbers */
};

/* Rows that still need a node. */
struct twig {
    size_t from, count;
    size_t parent; /* whose right child it is, or SIZE_MAX */
    size_t depth;
    size_t constants; /* how many features are known to be the same in all of them */
};

void sapling_init(struct sapling *sapling);

/* Takes the next twig off the stack, which then gets one of the two kinds of node. */
struct twig sapling_next(struct sapling *sapling, GArray *stack);
void sapling_add_leaf(struct sapling *sapling, size_t leaf_at);
void sapling_add_fork(struct sapling *sapling, GArray *stack, struct twig twig, size_t left,
                      uint32_t feature, float threshold);

/* Lays the trees end to end in the first one, and releases the others. Returns their roots. */
uint32_t *saplings_join(struct sapling *saplings, size_t count);
