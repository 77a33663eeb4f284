/* The canonical key of a set of assertions. It does not depend on names, on unused declarations, or
 * on the order of assertions and commutative operands.
 *
 * Symbols are coloured by where they occur, round after round, and the assertions are sorted by
 * colour. Only that order is heuristic: the key is a digest, so a bad tie is a miss, and never a
 * wrong hit. Any thread. */
#pragma once

#include "base/key.h"
#include "cache/shape.h"

/* `shapes` are those of the roots. `key` and `symbols` are as for digest_terms. */
void canonical_key(const struct shape_table *shapes, const struct term_stack *roots,
                   uint8_t key[KEY_BYTES], struct term_stack *symbols);
