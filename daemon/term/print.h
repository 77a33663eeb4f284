/* Prints sorts and terms in SMT-LIB's syntax, without recursion on a term's depth. Reading the text
 * gives the same graph again. */
#pragma once

#include "term/store.h"

struct term_printer {
    const struct term_store *store;
    GString *out;
    size_t max_bytes; /* once `out` is longer, printing stops, and the text is of no use */

    /* With a prefix, a subterm that occurs twice is bound by `let`, so the text is linear in the
     * graph. No symbol may start with it. With NULL, terms are written out. */
    const char *prefix;
    GHashTable *aliases; /* from a term to the text of a name that is defined for it; or NULL */

    /* By symbol, a number to print after a percent sign in place of its name; or NULL. */
    const uint32_t *symbol_numbers;

    /* Prints an element of a declared sort. Needed only for the terms of a model. */
    void (*element)(const struct term_printer *printer, term_t element);
    void *data;
};

void term_print_name(const struct term_printer *printer, term_t text);
void term_print_sort(const struct term_printer *printer, term_t sort);

void term_print(const struct term_printer *printer, term_t term);

/* Prints "(PARAMETERS) SORT BODY", as in define-fun. With no parameters, `body` is the term, and
 * otherwise a lambda. Returns where in `out` the space before the body is. */
size_t term_print_definition(const struct term_printer *printer, bool has_parameters, term_t sort,
                             term_t body);

/* Prints a whole command, and a line end. */
void term_print_define_fun(const struct term_printer *printer, uint32_t symbol, term_t body);
