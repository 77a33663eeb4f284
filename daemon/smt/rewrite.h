/* Rewrites a command so that a solver does not see a construct that it gets wrong. A rewrite is an
 * equation from the solver's profile, such as (= (f ?1 ?2) (g ?2 ?1)). It works on the text, so it
 * also serves for operators that vsel does not know. */
#pragma once

#include <glib.h>

/* Returns NULL for a good equation, and otherwise what was expected. */
const char *smt_rewrite_check(const char *equation);

/* Appends the command, with each match of a left side replaced by that right side. The equations
 * end with NULL, and must have passed the check. */
void smt_rewrite(const char *const *equations, const char *command, size_t length, GString *out);
