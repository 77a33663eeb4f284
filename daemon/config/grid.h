/* A grid of flags in a solver's profile. Every way of taking one choice from each axis is a
 * configuration. */
#pragma once

#include "config/schema.h"

enum { GRID_MAX_SOLVERS = 4096 };

struct grid_choice {
    const char *name;
    struct texts flags;
    const char *needs; /* a word in the program's list of what it offers, or NULL */
};

struct grid_axis {
    const char *name;
    struct list choices; /* of struct grid_choice */
};

struct grid {
    struct list axes; /* of struct grid_axis */
    unsigned line;
    struct texts except; /* patterns of names */
    struct texts logics;
    struct texts offers_flags; /* make the program list what it offers */
};

/* The keys of `grid`, whose target is a struct solver. */
