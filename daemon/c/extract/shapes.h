/* Recognises the forms of expression that the features are defined by. */
#pragma once

#include "c/extract/tree.h"

bool is_unary(const struct node *node, enum CXUnaryOperatorKind op);
bool is_binary(const struct node *node, enum CXBinaryOperatorKind op);
bool is_comparison(const struct node *node);
bool is_logical(const struct node *node);

/* An assignment of any kind, an increment or a decrement. Its first child is what it changes. */
bool is_write(const struct node *node);

/* The arithmetic operator of a binary or compound operator, or 0. An increment counts as an
 * addition. */
int arithmetic_of(const struct node *node);

/* Parentheses or an implicit cast; with `casts`, a written cast too. */
bool is_wrapper(const struct node *node, bool casts);

/* The node inside all wrappers. NONE stays NONE, here and below. */
int bare(const struct tree *tree, int node);
int bare_keeping_casts(const struct tree *tree, int node);

/* The variable that an expression is, or NONE. */
int variable_of(const struct tree *tree, int node);

/* The function that a call names; NONE for a call through a pointer, or for any other node. */
int callee_of(const struct tree *tree, int node);

/* The name of that function if it has no body, or NULL. */
const char *library_callee_of(const struct tree *tree, int node);

/* `names` are separated by spaces; one that ends in * is a prefix. `name` may be NULL. */
bool is_one_of(const char *name, const char *names);

#define ALLOCATORS                                                                                 \
    "malloc calloc realloc reallocarray aligned_alloc strdup strndup alloca __builtin_alloca"
