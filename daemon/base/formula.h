/* A spreadsheet runs a cell that looks like a formula, unless an apostrophe stands before it. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* Apostrophes are looked through, so that one can be added and later taken off without loss. */
static inline bool looks_like_formula(const char *cell)
{
    cell += strspn(cell, "' ");
    return *cell && strchr("=+-@\t\r", *cell);
}
