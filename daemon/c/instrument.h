/* The code that vsel adds at the sites of c/site.h. It is plain C without statement expressions, so
 * that every verifier reads it alike. Any thread. */
#pragma once

#include "c/task.h"

/* A verifier's trace shows an input as an assignment to this name, followed by the site's number.
 */
#define C_INPUT_VARIABLE "__vsel_value_"

struct c_instrumentation {
    const struct c_goal *goal;
    const struct verifier *verifier;
    const char *mark; /* as in struct c_writer */
};

/* Appends the verifier's code for a violation. `fault` names undefined behaviour, or is NULL. */
void c_append_violation(const struct c_instrumentation *how, const char *fault, GString *out);

/* Appends what a site's code needs, such as a function to call, for the top of its unit. */
void c_append_site_function(const struct c_instrumentation *how, uint32_t number, GString *out);

void c_append_edge(const struct c_instrumentation *how, const struct c_edge *edge, GString *out);
