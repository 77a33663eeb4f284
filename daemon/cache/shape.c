#include "cache/shape.h"

/* An operator may mean something else on operands whose sorts are not known. */
bool shape_is_commutative(const struct term_store *store, const struct term *node)
{
    static const bool commutes[OP_COUNT] = {
        [OP_AND] = true,      [OP_OR] = true,       [OP_XOR] = true,      [OP_EQUAL] = true,
        [OP_DISTINCT] = true, [OP_ADD] = true,      [OP_MULTIPLY] = true, [OP_BV_AND] = true,
        [OP_BV_OR] = true,    [OP_BV_XOR] = true,   [OP_BV_ADD] = true,   [OP_BV_MUL] = true,
        [OP_BV_COMP] = true,  [OP_RE_UNION] = true, [OP_RE_INTER] = true};
    bool is_known = commutes[node->op];
    for (uint32_t i = 0; is_known && i < node->count; i++)
        is_known = term_sort(store, store->operands.items[node->first + i]) != TERM_NONE;
    return is_known;
}

void shape_push_declaration(const struct term_store *store, uint32_t symbol,
                            struct term_stack *terms, struct term_stack *symbols)
{
    const struct term_symbol *declared = term_symbol(store, symbol);
    term_push(terms, declared->domain);
    term_push(terms, declared->sort);
    term_push(terms, declared->body);
    uint32_t member = declared->constructor;
    for (uint32_t i = 0; declared->kind == SYMBOL_DATATYPE && i < declared->constructors; i++)
        for (uint32_t end = member + term_symbol(store, member)->arity; member <= end; member++)
            term_push(symbols, member);
}

static void mark_nodes(struct shape_table *shapes, const struct term_stack *roots)
{
    const struct term_store *store = shapes->store;
    g_autofree bool *is_declared = g_new0(bool, store->symbols->len);
    g_auto(term_stack_t) terms = {0};
    g_auto(term_stack_t) symbols = {0};
    for (uint32_t i = 0; i < roots->count; i++)
        term_push(&terms, roots->items[i]);
    is_declared[0] = true;
    shapes->places[TERM_NONE] = 1;
    while (terms.count || symbols.count) {
        if (symbols.count) {
            uint32_t symbol = symbols.items[--symbols.count];
            if (!is_declared[symbol])
                shape_push_declaration(store, symbol, &terms, &symbols);
            is_declared[symbol] = true;
            continue;
        }
        term_t term = terms.items[--terms.count];
        if (shapes->places[term])
            continue;
        shapes->places[term] = 1;
        const struct term *node = term_at(store, term);
        if (!is_declared[shape_symbol_of(node)])
            term_push(&symbols, shape_symbol_of(node));
        if (!shapes->places[node->sort])
            term_push(&terms, node->sort);
        if (shape_text_of(node))
            term_push(&terms, shape_text_of(node));
        for (uint32_t i = 0; i < node->count; i++)
            if (!shapes->places[store->operands.items[node->first + i]])
                term_push(&terms, store->operands.items[node->first + i]);
    }
}

void shape_table_init(struct shape_table *shapes, const struct term_store *store,
                      const struct term_stack *roots)
{
    *shapes = (struct shape_table){store, .hashes = g_new(uint64_t, store->count),
                                   .places = g_new0(uint32_t, store->count)};
    mark_nodes(shapes, roots);
    for (term_t term = 1; term < store->count; term++) {
        if (!shapes->places[term])
            continue;
        term_push(&shapes->nodes, term);
        const struct term *node = term_at(store, term);
        for (uint32_t i = 0; node->op >= OP_FORALL && node->op <= OP_LAMBDA && i + 1 < node->count;
             i++)
            shapes->places[term_operand(store, term, i)] = i + 1;
    }
    shape_hash(shapes, NULL, shapes->hashes);
}

void shape_table_done(struct shape_table *shapes)
{
    term_stack_done(&shapes->nodes);
    g_free(shapes->hashes);
    g_free(shapes->places);
}

/* A recursive function's body is not older than the calls in it, and so has no hash yet. */
static uint64_t hash_symbol(const struct term_store *store, const uint64_t *hashes, uint32_t symbol,
                            term_t user)
{
    const struct term_symbol *declared = term_symbol(store, symbol);
    uint64_t hash =
        shape_mix(declared->kind, (uint64_t)declared->arity << 32 | declared->constructors);
    hash = shape_mix(hash, hashes[declared->domain]);
    if (declared->body)
        hash = shape_mix(hash, declared->body < user ? hashes[declared->body] : 0);
    if (declared->kind == SYMBOL_FIELD)
        hash = shape_mix(hash, symbol - declared->constructor);
    if (declared->kind == SYMBOL_CONSTRUCTOR) {
        uint32_t datatype = term_at(store, declared->sort)->index[0];
        hash = shape_mix(hash, symbol - term_symbol(store, datatype)->constructor);
    }
    return hash;
}

static uint64_t hash_head(const struct shape_table *shapes, const uint64_t *colours,
                          const uint64_t *hashes, term_t term)
{
    const struct term *node = term_at(shapes->store, term);
    uint32_t symbol = shape_symbol_of(node);
    if (symbol)
        return hash_symbol(shapes->store, hashes, symbol, term) + (colours ? colours[symbol] : 0);
    if (node->op == OP_VARIABLE)
        return shapes->places[term];
    if (shape_text_of(node))
        return hashes[shape_text_of(node)];
    size_t limbs = (term_data_bytes(node) + sizeof(mp_limb_t) - 1) / sizeof(mp_limb_t);
    uint64_t hash = (uint64_t)(term_has_data(node) ? 0 : node->index[0]) << 32 | node->index[1];
    for (size_t i = 0; i < limbs; i++)
        hash = shape_mix(hash, shapes->store->data[node->index[0] + i]);
    return hash;
}

void shape_hash(const struct shape_table *shapes, const uint64_t *colours, uint64_t *hashes)
{
    const struct term_store *store = shapes->store;
    hashes[TERM_NONE] = 0;
    for (uint32_t n = 0; n < shapes->nodes.count; n++) {
        term_t term = shapes->nodes.items[n];
        const struct term *node = term_at(store, term);
        const term_t *operands = store->operands.items + node->first;
        uint64_t hash =
            shape_mix(hashes[node->sort] + node->op, hash_head(shapes, colours, hashes, term));
        bool commutes = shape_is_commutative(store, node);
        for (uint32_t i = 0; i < node->count; i++)
            hash = commutes ? hash + hashes[operands[i]] : shape_mix(hash, hashes[operands[i]]);
        hashes[term] = shape_mix(hash, node->count);
    }
}

struct ranked {
    uint64_t hash;
    uint32_t place;
    term_t term;
};

static int compare_ranked(const void *one, const void *other)
{
    const struct ranked *a = one, *b = other;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

void shape_sort(const uint64_t *hashes, term_t *terms, uint32_t count)
{
    if (count == 2 && hashes[terms[0]] > hashes[terms[1]])
        memcpy(terms, (term_t[]){terms[1], terms[0]}, 2 * sizeof *terms);
    if (count <= 2)
        return;
    g_autofree struct ranked *ranked = g_new(struct ranked, count);
    for (uint32_t i = 0; i < count; i++)
        ranked[i] = (struct ranked){hashes[terms[i]], i, terms[i]};
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    for (uint32_t i = 0; i < count; i++)
        terms[i] = ranked[i].term;
}

void shape_push_operands(const struct term_store *store, const uint64_t *hashes, term_t term,
                         struct term_stack *out)
{
    const struct term *node = term_at(store, term);
    for (uint32_t i = node->count; i-- > 0;)
        term_push(out, term_operand(store, term, i));
    if (node->count && shape_is_commutative(store, node))
        shape_sort(hashes, out->items + out->count - node->count, node->count);
}
