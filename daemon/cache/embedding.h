/* Looks for the assertions of one outline among those of another, under one renaming. The search
 * never backtracks, so it can miss; and a match is only a guess until digests have been compared.
 * Any thread. */
#pragma once

#include "cache/outline.h"

/* An outline, with the assertions listed by shape and by symbol. */
struct indexed_outline {
    const struct outline *outline;
    GHashTable *by_shape; /* from a shape to its number, from 1 */
    struct groups {
        uint32_t *starts; /* by the number of a shape or a symbol; then one more */
        uint32_t *members;
    } of_shape, of_symbol;
};

void indexed_outline_init(struct indexed_outline *indexed, const struct outline *outline);
void indexed_outline_done(struct indexed_outline *indexed);

/* On success, `found` has the index in `whole` of each assertion of `part`. */
bool embedding_find(const struct outline *part, const struct indexed_outline *whole,
                    struct term_stack *found);
