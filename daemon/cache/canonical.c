#include "cache/canonical.h"

#include "cache/digest.h"

/* A small query gets as many rounds as fit in this many visits of nodes. */
enum { LEAST_ROUNDS = 2, MOST_VISITS = 20000 };

struct colouring {
    const struct shape_table *shapes;
    const struct term_stack *roots;
    uint64_t *hashes;          /* by term: of what is below it */
    uint64_t *contexts;        /* by term: of what is above it */
    uint64_t *colours;         /* by symbol */
    struct term_stack symbols; /* that occur */
};

static void pass_down(struct colouring *c, term_t term)
{
    const struct term_store *store = c->shapes->store;
    const struct term *node = term_at(store, term);
    uint64_t context = shape_mix(c->contexts[term], c->hashes[term]);
    bool commutes = shape_is_commutative(store, node);
    for (uint32_t i = 0; i < node->count; i++)
        c->contexts[term_operand(store, term, i)] += shape_mix(context, commutes ? 0 : i);
    uint32_t symbol = term_function(node);
    if (!symbol)
        return;
    c->colours[symbol] += context;
    if (term_symbol(store, symbol)->body < term)
        c->contexts[term_symbol(store, symbol)->body] += context;
}

static void refine(struct colouring *c)
{
    const struct term_stack *nodes = &c->shapes->nodes;
    memset(c->contexts, 0, c->shapes->store->count * sizeof *c->contexts);
    for (uint32_t i = 0; i < c->roots->count; i++)
        c->contexts[c->roots->items[i]] = 1;
    for (uint32_t i = nodes->count; i-- > 0;)
        pass_down(c, nodes->items[i]);
    shape_hash(c->shapes, c->colours, c->hashes);
}

/* Returns how many symbols have the colour of an earlier one. `first` gets a symbol of the least
 * such colour. */
static uint32_t count_ties(struct colouring *c, uint32_t *first)
{
    uint32_t ties = 0, mask = (2U << g_bit_storage(c->symbols.count)) - 1;
    g_autofree uint32_t *by_colour = g_new0(uint32_t, mask + 1);
    for (uint32_t i = 0; i < c->symbols.count; i++) {
        uint64_t colour = c->colours[c->symbols.items[i]];
        uint32_t slot = (uint32_t)shape_mix(c->shapes->store->seed, colour) & mask;
        while (by_colour[slot] && c->colours[by_colour[slot]] != colour)
            slot = (slot + 1) & mask;
        if (!by_colour[slot])
            by_colour[slot] = c->symbols.items[i];
        else if (!ties++ || colour < c->colours[*first])
            *first = by_colour[slot];
    }
    return ties;
}

static void list_symbols(struct colouring *c)
{
    for (uint32_t i = 0; i < c->shapes->nodes.count; i++)
        c->colours[term_function(term_at(c->shapes->store, c->shapes->nodes.items[i]))] = 1;
    for (uint32_t symbol = 1; symbol < c->shapes->store->symbols->len; symbol++)
        if (c->colours[symbol])
            term_push(&c->symbols, symbol);
}

/* Symbols that no round tells apart are nearly always interchangeable, so any one of them can be
 * singled out. */
static void colour(struct colouring *c)
{
    uint32_t rounds = MAX(LEAST_ROUNDS, MOST_VISITS / (c->shapes->nodes.count + 1));
    for (uint32_t ties = UINT32_MAX, first = 0; ties && rounds; rounds--) {
        refine(c);
        uint32_t before = ties;
        ties = count_ties(c, &first);
        c->colours[first] += ties == before;
    }
}

void canonical_key(const struct shape_table *shapes, const struct term_stack *roots,
                   uint8_t key[KEY_BYTES], struct term_stack *symbols)
{
    const struct term_store *store = shapes->store;
    g_autofree uint64_t *hashes = g_memdup2(shapes->hashes, store->count * sizeof *hashes);
    g_autofree uint64_t *contexts = g_new(uint64_t, store->count);
    g_autofree uint64_t *colours = g_new0(uint64_t, store->symbols->len);
    struct colouring c = {shapes, roots, hashes, contexts, .colours = colours};
    list_symbols(&c);
    colour(&c);
    term_stack_done(&c.symbols);

    g_auto(term_stack_t) sorted = {0};
    g_autofree bool *is_listed = g_new0(bool, store->count);
    for (uint32_t i = 0; i < roots->count; i++) {
        if (!is_listed[roots->items[i]])
            term_push(&sorted, roots->items[i]);
        is_listed[roots->items[i]] = true;
    }
    shape_sort(hashes, sorted.items, sorted.count);
    digest_terms(store, hashes, &sorted, key, symbols);
}
