/* Finds the sites of a function, as c/site.h describes them. */
#pragma once

#include "c/site.h"

#include <clang-c/Index.h>
#include <glib.h>
#include <stdbool.h>

/* Of the whole program so far. */
struct site_totals {
    unsigned flags, steps;
};

struct site_search {
    CXTranslationUnit unit;
    unsigned unit_index;
    const char *entry;
    struct site_totals *totals;

    /* What is found: */
    GString *lines;
    GString *unused_line; /* to print in their place if nothing reaches the function */
    GHashTable *traits;   /* a set of interned texts */
};

void sites_find(const struct site_search *search, CXCursor function);
