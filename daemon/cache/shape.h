/* The shape of a term is a hash that ignores names and the order of commutative operands. Shapes
 * only guide a search or a sort: two terms with the same shape may differ. Any thread. */
#pragma once

#include "term/store.h"

struct shape_table {
    const struct term_store *store;
    struct term_stack nodes; /* all that the roots depend on, oldest first */
    uint64_t *hashes;        /* by term, for those nodes */
    uint32_t *places;        /* by term; for a variable, its place in its binder */
};

void shape_table_init(struct shape_table *shapes, const struct term_store *store,
                      const struct term_stack *roots);
void shape_table_done(struct shape_table *shapes);

/* Hashes the nodes as for their shapes, but tells symbols apart by their `colours`, if given. */
void shape_hash(const struct shape_table *shapes, const uint64_t *colours, uint64_t *hashes);

/* Pushes a term's operands, the last one first. Commutative ones are sorted by `hashes`. */
void shape_push_operands(const struct term_store *store, const uint64_t *hashes, term_t term,
                         struct term_stack *out);

/* Sorts terms by their hashes. Those with equal hashes keep their order. */
void shape_sort(const uint64_t *hashes, term_t *terms, uint32_t count);

/* Pushes the terms that a symbol's declaration refers to, and then the symbols. */
void shape_push_declaration(const struct term_store *store, uint32_t symbol,
                            struct term_stack *terms, struct term_stack *symbols);

bool shape_is_commutative(const struct term_store *store, const struct term *node);

static inline uint64_t shape_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value ^ value >> 29) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return hash ^ hash >> 32;
}

/* The function or the sort of the script that a node refers to, or 0. */
static inline uint32_t shape_symbol_of(const struct term *node)
{
    bool is_sort = node->op == OP_SORT_DECLARED || node->op == OP_SORT_DATATYPE;
    return is_sort ? node->index[0] : term_function(node);
}

/* The text of a node that vsel does not understand, or none. */
static inline term_t shape_text_of(const struct term *node)
{
    return node->op == OP_OPAQUE || node->op == OP_SORT_OPAQUE ? node->index[0] : TERM_NONE;
}
