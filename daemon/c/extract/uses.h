/* Finds the functions and traits that reachable code uses, for the rules in verifiers' profiles.
 * Any mention of a function or a global variable counts as reaching it. */
#pragma once

#include <clang-c/Index.h>
#include <glib.h>

struct uses {
    GHashTable *owners;    /* of each function and global variable, by its name and linkage */
    struct owner *startup; /* what runs or holds whatever the entry function is */
    unsigned units;
};

void uses_init(struct uses *uses);
void uses_add_unit(struct uses *uses, CXTranslationUnit unit);

/* Prints the `uses:` lines that c/features.h describes. */
void uses_print(const struct uses *uses, const char *entry);
