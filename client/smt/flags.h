/* vsel-smt's command line: its own flags, and those that tools pass to Z3, cvc5 and others. */
#pragma once

#include "client/lib/caller.h"

#include <stdio.h>

/* Texts are those of the command line. */
struct flags {
    struct caller caller;
    GPtrArray *options; /* NAME=VALUE, for the solvers */
    const char *socket;
    const char *file; /* or NULL for standard input */
    bool help, version;
};

/* The value of --socket, or NULL. The daemon there knows how the other words are to be read. */
const char *flags_find_socket(char *const *words);

/* `persona` is the solver that vsel-smt is named after, whose flags come first; or NULL. Call
 * flags_done even after a failure. */
int flags_parse(struct flags *flags, char *const *words, const Vsel__Solver *emulated_solver,
                struct error *error);
void flags_done(struct flags *flags);

void flags_print_help(FILE *out);
