/* Works out a program's features from its tree. */
#pragma once

#include "extract/tree.h"

/* Completes the tree's features. Returns false if `entry` is no function with a body. */
bool tally_program(struct tree *tree, const char *entry);
