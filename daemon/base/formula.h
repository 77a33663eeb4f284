/* Guards CSV output. A spreadsheet evaluates a cell that looks like a formula, unless the cell
 * starts with an apostrophe. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* Ignores leading apostrophes, so that one can be added and later removed without loss. */
static inline bool looks_like_formula(const char *cell)
{
    cell += strspn(cell, "' ");
    return *cell && strchr("=+-@\t\r", *cell);
}
