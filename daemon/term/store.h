/* The term graph. Sorts, terms and values are all nodes of one store, and equal nodes are stored
 * once, so comparing two ids compares two terms. A node's operands are older than the node.
 *
 * Making a node may move the store's arrays: ids last, but pointers into the store do not. One
 * thread at a time. */
#pragma once

#include "term/operators.h"

#include <glib.h>
#include <gmp.h>
#include <stdbool.h>

typedef uint32_t term_t;

/* Every store starts with these nodes. */
enum {
    TERM_NONE, /* no term, an unknown sort, or a value that cannot be told */
    SORT_BOOL,
    SORT_INT,
    SORT_REAL,
    SORT_STRING,
    SORT_REGEX,
    SORT_ROUNDING,
    TERM_TRUE,
    TERM_FALSE,
};

struct term {
    uint16_t op;
    bool is_literal; /* or constructors over literals: no other such node has the same value */
    bool nullable;   /* for term/regex.h */
    term_t sort;
    uint32_t index[2];
    uint32_t first, count; /* of its operands */
    term_t scope; /* the first variable of the innermost binder that it may depend on, or none */
    uint32_t hash;
};

enum term_symbol_kind {
    SYMBOL_SORT,
    SYMBOL_SORT_DEFINITION,
    SYMBOL_DATATYPE,
    SYMBOL_CONSTRUCTOR, /* followed by its fields, and then by the datatype's next constructor */
    SYMBOL_FIELD,
    SYMBOL_DECLARED,
    SYMBOL_DEFINED,
    SYMBOL_RECURSIVE,
};

struct term_symbol {
    enum term_symbol_kind kind;
    term_t name;
    uint32_t arity;
    term_t domain;         /* the list of its arguments' sorts */
    term_t sort;           /* of its result; what a sort's definition stands for */
    term_t body;           /* of a definition: a lambda if it has parameters */
    uint32_t constructor;  /* a datatype's first, or a field's own */
    uint32_t constructors; /* how many a datatype has */
};

/* A stack of ids or other numbers. */
struct term_stack {
    uint32_t *items;
    uint32_t count, room;
};

struct term_store {
    struct term *terms;
    uint32_t count;
    struct term_stack operands;
    mp_limb_t *data; /* of texts, numbers and strings */
    size_t data_count, data_room;
    uint64_t *slots; /* a hash above an id */
    uint32_t slot_count;
    uint64_t seed;   /* random, so that a script cannot choose terms that collide */
    GArray *symbols; /* of struct term_symbol; 0 is no symbol */
};

/* How full a store was. */
struct term_mark {
    uint32_t terms, operands, symbols;
    size_t data;
};

void term_store_init(struct term_store *store);
void term_store_done(struct term_store *store);
size_t term_store_bytes(const struct term_store *store);

struct term_mark term_store_mark(const struct term_store *store);

/* Forgets the nodes and symbols that are newer than the mark. */
void term_store_truncate(struct term_store *store, struct term_mark mark);

/* The node with the op, sort, indices and count of `shape`. It is not type-checked: see
 * term/typing.h. `operands` must not point into the store. */
term_t term_make(struct term_store *store, struct term shape, const term_t *operands);

/* The arguments of these must not point into the store either. */
term_t term_make_list(struct term_store *store, const term_t *items, uint32_t count);
term_t term_make_text(struct term_store *store, const char *text, size_t length);
term_t term_make_string(struct term_store *store, const uint32_t *characters, size_t length);
term_t term_make_number(struct term_store *store, term_t sort, mpz_srcptr number);
term_t term_make_small(struct term_store *store, term_t sort, long number);
term_t term_make_real(struct term_store *store, mpq_srcptr number);

/* A real, from two integers in lowest terms of which the second is positive. */
term_t term_make_ratio(struct term_store *store, term_t above, term_t below);

/* A term of unknown sort and meaning, for that text. */
term_t term_make_opaque(struct term_store *store, term_t text, const term_t *operands,
                        uint32_t count);

/* A new variable. `scope` is the first variable of its binder, or none if it is that one. */
term_t term_make_variable(struct term_store *store, term_t name, term_t sort, term_t scope);

uint32_t term_add_symbol(struct term_store *store, struct term_symbol symbol);

/* These two point into the store, and must not be cleared. A real may also be an integer. */
mpz_srcptr term_number(const struct term_store *store, term_t term, mpz_ptr view);
mpq_srcptr term_real(const struct term_store *store, term_t term, mpq_ptr view);

static inline const struct term *term_at(const struct term_store *store, term_t term)
{
    return &store->terms[term];
}

static inline enum term_op term_op(const struct term_store *store, term_t term)
{
    return (enum term_op)store->terms[term].op;
}

static inline term_t term_sort(const struct term_store *store, term_t term)
{
    return store->terms[term].sort;
}

static inline term_t term_operand(const struct term_store *store, term_t term, uint32_t position)
{
    return store->operands.items[store->terms[term].first + position];
}

/* The function, constructor or field that a node applies or tests; or 0. */
static inline uint32_t term_function(const struct term *node)
{
    return node->op >= OP_APPLY && node->op <= OP_AS_ARRAY ? node->index[0] : 0;
}

/* Whether its first index says where in the store's data its content starts. */
static inline bool term_has_data(const struct term *node)
{
    return node->op == OP_TEXT || node->op == OP_STRING || node->op == OP_NUMBER;
}

static inline size_t term_data_bytes(const struct term *node)
{
    if (node->op == OP_NUMBER)
        return (size_t)abs((int32_t)node->index[1]) * sizeof(mp_limb_t);
    return node->op == OP_STRING ? node->index[1] * sizeof(uint32_t)
           : node->op == OP_TEXT ? node->index[1]
                                 : 0;
}

/* Of a binder. */
static inline term_t term_body(const struct term_store *store, term_t term)
{
    return term_operand(store, term, store->terms[term].count - 1);
}

/* Of a text in bytes, or of a string in characters. */
static inline uint32_t term_length(const struct term_store *store, term_t term)
{
    return store->terms[term].index[1];
}

/* It does not end with a zero byte. */
static inline const char *term_text(const struct term_store *store, term_t term)
{
    return (const char *)(store->data + store->terms[term].index[0]);
}

static inline const uint32_t *term_characters(const struct term_store *store, term_t term)
{
    return (const void *)(store->data + store->terms[term].index[0]);
}

static inline struct term_symbol *term_symbol(const struct term_store *store, uint32_t symbol)
{
    return &g_array_index(store->symbols, struct term_symbol, symbol);
}

static inline term_t term_bool(bool truth)
{
    return truth ? TERM_TRUE : TERM_FALSE;
}

static inline void term_push(struct term_stack *stack, uint32_t item)
{
    if (G_UNLIKELY(stack->count == stack->room)) {
        stack->room += stack->room / 2 + 256;
        stack->items = g_renew(uint32_t, stack->items, stack->room);
    }
    stack->items[stack->count++] = item;
}

/* For sorting the items of a stack, or any ids. */
static inline int term_stack_compare(const void *one, const void *other)
{
    return (*(const uint32_t *)one > *(const uint32_t *)other) -
           (*(const uint32_t *)one < *(const uint32_t *)other);
}

static inline void term_stack_done(struct term_stack *stack)
{
    g_free(stack->items);
}

typedef struct term_stack term_stack_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(term_stack_t, term_stack_done)
