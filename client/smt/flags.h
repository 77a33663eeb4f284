/* vsel-smt's command line: its own flags, and those that tools pass to Z3, cvc5 and others. */
#pragma once

#include "client/lib/caller.h"

#include <stdio.h>

/* The strings are borrowed from the command line. */
struct flags {
    struct caller caller;
    GPtrArray *options; /* NAME=VALUE, for the solvers */
    const char *socket;
    const char *file; /* or NULL for standard input */
    bool help, version;
};

/* Returns the value of --socket, or NULL. It is needed before the other flags can be parsed,
 * because the daemon supplies the emulated solver's flags. */
const char *flags_find_socket(char *const *words);

/* Parses the command line. `emulated_solver` is the solver that vsel-smt was run as, through a link
 * such as z3, or NULL. That solver's flags take precedence over vsel's own. Call flags_done even
 * after a failure. */
int flags_parse(struct flags *flags, char *const *words, const Vsel__Solver *emulated_solver,
                struct error *error);
void flags_done(struct flags *flags);

void flags_print_help(FILE *out);
