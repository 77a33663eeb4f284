/* Moves the places in a verifier's text from one version of a program to another, which has the
 * same reachable code in the same layout. Any thread. */
#pragma once

#include "c/reach.h"

/* `places` matches each place: its first group is the file, or empty if the text leaves that out,
 * and its second is the line. `before` has as many lines as `now`. Returns the new text, or NULL if
 * some place cannot be told. */
char *c_relocate(const char *text, const GRegex *places, const struct c_line *before,
                 const GArray *now);
