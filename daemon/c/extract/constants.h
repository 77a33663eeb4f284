/* Finds the expressions that may let a program write to a string literal or to a const object. */
#pragma once

#include "c/extract/cursors.h"

/* Whether the expression gives a pointer that can write to one, or a number that can become such a
 * pointer. */
bool constant_is_unlocked(CXCursor expression, CXCursor parent);

/* Whether it is an assignment or an update of an element of a string literal itself. */
bool constant_is_written(CXCursor expression);
