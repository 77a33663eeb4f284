/* A function's control-flow graph. Short-circuit and conditional operators branch too, a constant
 * condition has one way out, and blocks that are empty or cannot be reached are left out. */
#pragma once

#include "c/extract/tree.h"

struct block {
    GArray *successors, *predecessors; /* of int */
    int test;       /* the condition that chooses between two successors, true first; or NONE */
    GArray *writes; /* of int: its assignments and initialised declarations, in order */
    bool calls;
    int dominator;    /* the nearest; the entry's is itself */
    int enter, leave; /* its span in a walk of the tree of dominators */
};

/* Blocks are in reverse postorder, from the entry. */
struct flow {
    struct block *blocks;
    int count;
};

void flow_build(struct flow *flow, const struct tree *tree, int function);
void flow_done(struct flow *flow);

static inline bool flow_dominates(const struct flow *flow, int one, int other)
{
    return flow->blocks[one].enter <= flow->blocks[other].enter &&
           flow->blocks[other].leave <= flow->blocks[one].leave;
}

#define INT_AT(array, index) g_array_index(array, int, index)
