#include "cache/outline.h"

/* Of a role, which is stored for each symbol of each proof. */
enum { ROLE_BITS = 14 };

/* Assertions may share their nodes, and each is walked by itself. */
enum { VISITS_PER_NODE = 8, FREE_VISITS = 100000 };

/* When a node or a symbol was last met. */
struct visit {
    uint32_t assertion; /* from 1 */
    uint32_t number;    /* among those of that assertion */
};

struct walk {
    const struct shape_table *shapes;
    struct outline *outline;
    struct visit *terms, *symbols;
    struct term_stack waiting;
    int64_t visits_left;
};

/* The numbers make the shape tell (= (f a) (f b)) from (= (f a) (g a)). */
static void add_assertion(struct walk *walk, term_t root)
{
    const struct term_store *store = walk->shapes->store;
    struct outline *outline = walk->outline;
    uint32_t assertion = outline->shapes.count + 1, start = outline->symbols.count, nodes = 0;
    uint64_t shape = walk->shapes->hashes[root];
    for (term_push(&walk->waiting, root); walk->waiting.count; walk->visits_left--) {
        term_t term = walk->waiting.items[--walk->waiting.count];
        if (walk->terms[term].assertion == assertion) {
            shape = shape_mix(shape, (uint64_t)nodes << 32 | walk->terms[term].number);
            continue;
        }
        walk->terms[term] = (struct visit){assertion, nodes++};
        uint32_t symbol = term_function(term_at(store, term));
        if (symbol && walk->symbols[symbol].assertion != assertion) {
            walk->symbols[symbol] = (struct visit){assertion, outline->symbols.count - start};
            term_push(&outline->symbols, symbol);
        }
        shape = symbol ? shape_mix(shape, walk->symbols[symbol].number) : shape;
        shape_push_operands(store, walk->shapes->hashes, term, &walk->waiting);
    }
    term_push(&outline->shapes, (uint32_t)shape);
    term_push(&outline->ends, outline->symbols.count);
    for (uint32_t at = start; at < outline->symbols.count; at++)
        outline->roles.items[outline->symbols.items[at]] += (uint32_t)shape_mix(shape, at - start);
}

bool outline_init(struct outline *outline, const struct shape_table *shapes,
                  const struct term_stack *roots)
{
    uint32_t symbol_count = shapes->store->symbols->len;
    *outline =
        (struct outline){.roles = {g_new0(uint32_t, symbol_count), symbol_count, symbol_count}};
    g_autofree struct visit *terms = g_new0(struct visit, shapes->store->count);
    g_autofree struct visit *symbols = g_new0(struct visit, symbol_count);
    struct walk walk = {shapes, outline, terms, symbols,
                        .visits_left =
                            FREE_VISITS + (int64_t)VISITS_PER_NODE * shapes->nodes.count};
    for (uint32_t i = 0; i < roots->count && walk.visits_left >= 0; i++)
        add_assertion(&walk, roots->items[i]);
    term_stack_done(&walk.waiting);
    for (uint32_t symbol = 0; symbol < symbol_count; symbol++)
        outline->roles.items[symbol] &= (1 << ROLE_BITS) - 1;
    return walk.visits_left >= 0;
}

void outline_done(struct outline *outline)
{
    term_stack_done(&outline->shapes);
    term_stack_done(&outline->ends);
    term_stack_done(&outline->symbols);
    term_stack_done(&outline->roles);
}

void outline_select(struct outline *part, const struct outline *whole,
                    const struct term_stack *indices)
{
    g_autofree uint32_t *numbers = g_new0(uint32_t, whole->roles.count);
    *part = (struct outline){0};
    term_push(&part->roles, 0);
    for (uint32_t i = 0; i < indices->count; i++) {
        uint32_t assertion = indices->items[i];
        for (uint32_t at = outline_start(whole, assertion); at < whole->ends.items[assertion];
             at++) {
            uint32_t symbol = whole->symbols.items[at];
            if (!numbers[symbol]) {
                numbers[symbol] = part->roles.count;
                term_push(&part->roles, whole->roles.items[symbol]);
            }
            term_push(&part->symbols, numbers[symbol]);
        }
        term_push(&part->shapes, whole->shapes.items[assertion]);
        term_push(&part->ends, part->symbols.count);
    }
}

void outline_to_proof(const struct outline *outline, Cached__Proof *proof)
{
    proof->n_shapes = proof->n_ends = outline->shapes.count;
    proof->shapes = outline->shapes.items;
    proof->ends = outline->ends.items;
    proof->n_symbols = outline->symbols.count;
    proof->symbols = outline->symbols.items;
    proof->n_roles = outline->roles.count;
    proof->roles = outline->roles.items;
}

bool outline_of_proof(struct outline *outline, const Cached__Proof *proof)
{
    *outline = (struct outline){{proof->shapes, .count = (uint32_t)proof->n_shapes},
                                {proof->ends, .count = (uint32_t)proof->n_ends},
                                {proof->symbols, .count = (uint32_t)proof->n_symbols},
                                {proof->roles, .count = (uint32_t)proof->n_roles}};
    bool is_sound = proof->n_shapes && proof->n_shapes == proof->n_ends &&
                    proof->ends[proof->n_ends - 1] == proof->n_symbols;
    for (size_t i = 1; is_sound && i < proof->n_ends; i++)
        is_sound = proof->ends[i - 1] <= proof->ends[i];
    for (size_t i = 0; is_sound && i < proof->n_symbols; i++)
        is_sound = proof->symbols[i] && proof->symbols[i] < proof->n_roles;
    return is_sound;
}
