/* The terms on which a check's verdict depends, in the order of the script. They are
 * its assertions and assumptions, and a node for each symbol that matters even if none of those
 * uses it: a recursive definition is an axiom, and a declaration that vsel does not understand may
 * be an error. */
#pragma once

#include "smt/terms/statements.h"

struct roots {
    struct term_stack terms;
    struct term_stack entries;   /* for each, the entry of the stack that it comes from */
    struct term_stack is_opaque; /* for each, whether that has something opaque */
};

void roots_init(struct roots *roots, struct statements *statements);
void roots_done(struct roots *roots);
