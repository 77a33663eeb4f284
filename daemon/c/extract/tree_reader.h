/* Copies libclang's syntax tree into a struct tree. */
#pragma once

#include "c/extract/tree.h"

/* Also counts Li's kinds of node. */
void tree_add_unit(struct tree *tree, CXTranslationUnit unit);
