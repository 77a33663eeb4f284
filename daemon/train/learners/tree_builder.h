/* A tree while it grows, with its nodes laid out as selector/forest.h says. */
#pragma once

#include "train/learners/training_set.h"

struct tree_builder {
    GArray *nodes;
    GArray *leaves; /* of four-byte numbers */
};

/* Rows that still need a node. */
struct pending_node {
    size_t from, count;
    size_t parent; /* whose right child it is, or SIZE_MAX */
    size_t depth;
    size_t constants; /* how many features are known to be the same in all of them */
};

void tree_builder_init(struct tree_builder *builder);

/* Takes the next pending node off the stack. The caller makes it a split or a leaf. */
struct pending_node tree_builder_next(struct tree_builder *builder, GArray *stack);
void tree_builder_add_leaf(struct tree_builder *builder, size_t leaf_at);
void tree_builder_add_fork(struct tree_builder *builder, GArray *stack,
                           struct pending_node pending_node, size_t left, uint32_t feature,
                           float threshold);

/* Lays the trees end to end in the first one, and releases the others. Returns their roots. */
uint32_t *tree_builders_join(struct tree_builder *builders, size_t count);
