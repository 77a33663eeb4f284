/* Finds the uses of string literals and const objects that a verifier may get wrong. */
#pragma once

#include "c/extract/cursors.h"

/* Whether the expression gives a pointer that can write to such a constant, or a number that can
 * become such a pointer. */
bool constant_is_unlocked(CXCursor expression, CXCursor parent);

/* Whether it is an assignment or an update of an element of a string literal itself. */
bool constant_is_written(CXCursor expression);

/* Whether the declaration is of a static or global variable that is not const, but has such a
 * member. */
bool constant_is_part_of_global(CXCursor declaration);
