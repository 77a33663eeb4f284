/* Finds the subscripts whose bounds the verifiers do not check: those of an array inside an object
 * that a pointer leads to, such as p->items[i]. */
#pragma once

#include "c/extract/cursors.h"

#include <stdint.h>

/* Returns the array's length and gives the `index`, or returns 0 if no check is needed. */
uint32_t subscript_hidden_bound(const struct ancestry *subscript, CXCursor *index);
