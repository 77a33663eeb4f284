/* A program's syntax tree, copied into arrays because libclang's cursors are too slow to walk more
 * than once. The only text that is kept is the names of functions and labels. */
#pragma once

#include "c/extract/types.h"
#include "c/features.h"

#include <stdbool.h>

enum { NONE = -1 };

/* Which part of a `for` a child is. */
enum slot { SLOT_START, SLOT_TEST, SLOT_STEP, SLOT_BODY };

/* Nodes are in preorder: a node's first child, if any, is the next, and its subtree ends at `end`.
 */
struct node {
    enum CXCursorKind kind;
    int op; /* of an operator: libclang's kind of unary or of binary operator */
    int end;
    int symbol; /* that it declares or refers to; for a label or a goto, the label; or NONE */
    unsigned type;
    enum slot slot;
    bool is_cast;  /* an implicit one */
    bool constant; /* an expression without variables or calls */
    bool known;    /* its value is known */
    double value;  /* for the declaration of an array, its length */
};

/* A variable, or a function, which then also stands for its result. */
struct symbol {
    const char *name; /* of a function; NULL for a variable */
    int definition;   /* of a function: its node, or NONE */
    unsigned type;
    bool is_parameter;
    bool known; /* a const with a known value */
    double value;
};

struct tree {
    GArray *nodes; /* of struct node: one subtree for each function with a body, and each global */
    GArray *symbols;      /* of struct symbol */
    GHashTable *external; /* 1 + the symbol of each name that all units share */
    double features[C_PROGRAM_FEATURE_COUNT];
};

void tree_init(struct tree *tree);

static inline struct node *node_at(const struct tree *tree, int index)
{
    return &g_array_index(tree->nodes, struct node, index);
}

static inline struct symbol *symbol_at(const struct tree *tree, int index)
{
    return &g_array_index(tree->symbols, struct symbol, index);
}

#define EACH_CHILD(tree, parent, child)                                                            \
    for (int(child) = (parent) + 1; (child) < node_at(tree, parent)->end;                          \
         (child) = node_at(tree, child)->end)

/* NONE if the node has too few children. */
int child_of(const struct tree *tree, int parent, int index);
int last_child_of(const struct tree *tree, int parent);
