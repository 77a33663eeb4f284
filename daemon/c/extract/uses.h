/* Finds the functions and traits that reachable code uses, for the rules in verifiers' profiles.
 * Any mention of a function or a global variable counts as reaching it. */
#pragma once

#include "c/extract/sites.h"

struct uses {
    GHashTable *owners;    /* of each function and global variable, by its name and linkage */
    struct owner *startup; /* what runs or holds whatever the entry function is */
    unsigned units;
    const char *entry;
    struct site_totals site_totals;
};

void uses_init(struct uses *uses, const char *entry);
void uses_add_unit(struct uses *uses, CXTranslationUnit unit);

/* Prints the `uses:` lines that c/features.h describes, and the sites. */
void uses_print(const struct uses *uses);
