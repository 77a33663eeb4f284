/* Computes a C program's features from its syntax tree. */
#pragma once

#include "c/extract/tree.h"

/* Completes the tree's features. Returns false if `entry` is no function with a body. */
bool count_features(struct tree *tree, const char *entry);
