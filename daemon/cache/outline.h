/* An outline says, for each of some assertions, what shape it has and which functions it uses. It
 * has no name and no constant, but it is enough to find the same assertions in a later query that
 * has renamed and reordered them, and added others. Any thread. */
#pragma once

#include "cache/cache.pb-c.h"
#include "cache/shape.h"

struct outline {
    struct term_stack shapes;  /* by assertion */
    struct term_stack ends;    /* by assertion: where its part of `symbols` ends */
    struct term_stack symbols; /* each assertion's, in the order of their first use in it */
    struct term_stack roles;   /* by symbol: a short hash of the places where it occurs */
};

/* Returns false if the roots share so much that this would take too long. Either way, call
 * outline_done. */
bool outline_init(struct outline *outline, const struct shape_table *shapes,
                  const struct term_stack *roots);
void outline_done(struct outline *outline);

/* Makes the outline of only the assertions with those indices, with symbols of its own. */
void outline_select(struct outline *part, const struct outline *whole,
                    const struct term_stack *indices);

/* Each borrows from the other. A stored outline may be malformed, and then the result is false. */
void outline_to_proof(const struct outline *outline, Cached__Proof *proof);
bool outline_of_proof(struct outline *outline, const Cached__Proof *proof);

static inline uint32_t outline_start(const struct outline *outline, uint32_t assertion)
{
    return assertion ? outline->ends.items[assertion - 1] : 0;
}
