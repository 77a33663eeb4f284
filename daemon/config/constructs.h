/* Constructs are the things that a solver may lack or get wrong, such as quantifiers. Its profile
 * names them. In a list of constructs, "a b & c" means (a or b) and c. */
#pragma once

#include <stdbool.h>

#define CONSTRUCT_CONJUNCTION "&"

/* Whether the input matches such a list. `has` tells whether it uses one construct. */
bool constructs_hold(const char *constructs, bool (*has)(const void *, const char *),
                     const void *input);
