/* The hash on which the cache's soundness rests. It covers every node that some terms depend on,
 * and the declaration of every symbol, with symbols and variables numbered by their first use. So
 * two lists of terms have the same digest only if they are equal up to one renaming and the order
 * of commutative operands. Any thread. */
#pragma once

#include "base/key.h"
#include "term/store.h"

/* Extends `key` by the roots, in their order. `hashes`, by term, orders commutative operands: a bad
 * order only makes equal terms differ. `symbols` gets the symbols by their numbers, from 1. */
void digest_terms(const struct term_store *store, const uint64_t *hashes,
                  const struct term_stack *roots, uint8_t key[KEY_BYTES],
                  struct term_stack *symbols);
