#include "cache/digest.h"

#include "cache/shape.h"

#include <sodium.h>

/* On the stack, a term with this bit has had its parts pushed. */
#define OPENED (UINT32_C(1) << 31)

/* The records are told apart by their first number. A node's is its operator. */
enum { RECORD_ROOT = OP_COUNT, RECORD_SYMBOL, LONGEST_NUMBER = 5 };

struct writing {
    crypto_generichash_state hash;
    const struct term_store *store;
    const uint64_t *hashes;
    uint32_t *term_numbers, *symbol_numbers; /* from 1, and 0 until it is written */
    uint32_t terms;
    struct term_stack *symbols;
    struct term_stack waiting, operands;
    size_t length;
    uint8_t bytes[4096];
};

static void flush(struct writing *w)
{
    crypto_generichash_update(&w->hash, w->bytes, w->length);
    w->length = 0;
}

static inline void write_number(struct writing *w, uint32_t number)
{
    if (w->length > sizeof w->bytes - LONGEST_NUMBER)
        flush(w);
    for (; number >= 0x80; number >>= 7)
        w->bytes[w->length++] = (uint8_t)(number | 0x80);
    w->bytes[w->length++] = (uint8_t)number;
}

static void write_symbol(struct writing *w, uint32_t symbol)
{
    if (!w->symbol_numbers[symbol]) {
        w->symbol_numbers[symbol] = w->symbols->count;
        term_push(w->symbols, symbol);
    }
    write_number(w, w->symbol_numbers[symbol]);
}

static void write_head(struct writing *w, const struct term *node)
{
    if (node->op == OP_VARIABLE) /* its number says which one it is */
        return;
    write_number(w, node->index[1]);
    if (shape_symbol_of(node)) {
        write_symbol(w, node->index[0]);
    } else if (shape_text_of(node)) {
        write_number(w, w->term_numbers[node->index[0]]);
    } else if (term_has_data(node)) {
        const uint8_t *data = (const uint8_t *)(w->store->data + node->index[0]);
        for (size_t i = 0; i < term_data_bytes(node); i++)
            write_number(w, data[i]);
    } else {
        write_number(w, node->index[0]);
    }
}

/* Operands are given by how long ago they were written, since that is a small number. */
static void write_node(struct writing *w, term_t term)
{
    const struct term *node = term_at(w->store, term);
    w->term_numbers[term] = ++w->terms;
    write_number(w, node->op);
    write_number(w, w->term_numbers[node->sort]);
    write_head(w, node);
    write_number(w, node->count);
    w->operands.count = 0;
    for (uint32_t i = 0; i < node->count; i++)
        term_push(&w->operands, w->terms - w->term_numbers[term_operand(w->store, term, i)]);
    uint32_t *ages = w->operands.items;
    bool is_sorted = node->count < 2 || (node->count == 2 && ages[0] <= ages[1]);
    if (!is_sorted && shape_is_commutative(w->store, node))
        qsort(ages, node->count, sizeof *ages, term_stack_compare);
    for (uint32_t i = 0; i < node->count; i++)
        write_number(w, ages[i]);
}

/* Writes the nodes of a term that are new, and returns its number. */
static uint32_t write_term(struct writing *w, term_t root)
{
    for (term_push(&w->waiting, root); w->waiting.count;) {
        uint32_t item = w->waiting.items[--w->waiting.count];
        term_t term = item & ~OPENED;
        if (!term || w->term_numbers[term])
            continue;
        if (item & OPENED) {
            write_node(w, term);
            continue;
        }
        const struct term *node = term_at(w->store, term);
        term_push(&w->waiting, term | OPENED);
        shape_push_operands(w->store, w->hashes, term, &w->waiting);
        if (!w->term_numbers[node->sort])
            term_push(&w->waiting, node->sort);
        if (shape_text_of(node))
            term_push(&w->waiting, shape_text_of(node));
    }
    return w->term_numbers[root];
}

/* A datatype lists each constructor, followed by its fields. */
static void write_declaration(struct writing *w, uint32_t symbol)
{
    g_auto(term_stack_t) terms = {0};
    g_auto(term_stack_t) members = {0};
    shape_push_declaration(w->store, symbol, &terms, &members);
    for (uint32_t i = 0; i < terms.count; i++)
        terms.items[i] = write_term(w, terms.items[i]);
    write_number(w, RECORD_SYMBOL);
    write_number(w, term_symbol(w->store, symbol)->kind);
    write_number(w, term_symbol(w->store, symbol)->arity);
    for (uint32_t i = 0; i < terms.count; i++)
        write_number(w, terms.items[i]);
    write_number(w, members.count);
    for (uint32_t i = 0; i < members.count; i++)
        write_symbol(w, members.items[i]);
}

void digest_terms(const struct term_store *store, const uint64_t *hashes,
                  const struct term_stack *roots, uint8_t key[KEY_BYTES],
                  struct term_stack *symbols)
{
    g_autofree uint32_t *term_numbers = g_new0(uint32_t, store->count);
    g_autofree uint32_t *symbol_numbers = g_new0(uint32_t, store->symbols->len);
    struct writing w = {.store = store, hashes, term_numbers, symbol_numbers, .symbols = symbols};
    crypto_generichash_init(&w.hash, NULL, 0, KEY_BYTES);
    crypto_generichash_update(&w.hash, key, KEY_BYTES);
    symbols->count = 0;
    term_push(symbols, 0);
    for (uint32_t i = 0; i < roots->count; i++) {
        uint32_t number = write_term(&w, roots->items[i]);
        write_number(&w, RECORD_ROOT);
        write_number(&w, number);
    }
    for (uint32_t number = 1; number < symbols->count; number++)
        write_declaration(&w, symbols->items[number]);
    flush(&w);
    crypto_generichash_final(&w.hash, key, KEY_BYTES);
    term_stack_done(&w.waiting);
    term_stack_done(&w.operands);
}
