#include "smt/graph/terms.h"

/* In terms and operands that are made or looked at. Definitions can double a term at each step. */
enum { MAX_WORK = 4000000, MAX_TERMS = 1 << 19, FIRST_SLOTS = 256 };

void terms_init(struct terms *terms)
{
    *terms = (struct terms){.items = g_new0(struct term, FIRST_SLOTS / 2),
                            .operands = g_new(uint32_t, FIRST_SLOTS),
                            .slots = g_new0(uint64_t, FIRST_SLOTS),
                            .count = 1,
                            .operand_room = FIRST_SLOTS,
                            .slot_count = FIRST_SLOTS};
}

void terms_done(struct terms *terms)
{
    g_free(terms->items);
    g_free(terms->operands);
    g_free(terms->slots);
}

static void grow(struct terms *terms)
{
    g_autofree uint64_t *old = terms->slots;
    uint32_t before = terms->slot_count;
    terms->slot_count *= 4;
    terms->items = g_renew(struct term, terms->items, terms->slot_count / 2);
    terms->slots = g_new0(uint64_t, terms->slot_count);
    for (uint32_t i = 0; i < before; i++) {
        uint32_t at = (uint32_t)(old[i] >> 32) & (terms->slot_count - 1);
        while (old[i] && terms->slots[at])
            at = (at + 1) & (terms->slot_count - 1);
        terms->slots[at] |= old[i];
    }
}

static bool is_same(const struct terms *terms, const struct term *one, const struct term *other,
                    const uint32_t *operands)
{
    bool same = one->token == other->token && one->detail == other->detail &&
                one->count == other->count && one->sort == other->sort;
    for (uint32_t i = 0; same && i < one->count; i++)
        same = terms->operands[one->first + i] == operands[i];
    return same;
}

uint32_t terms_make(struct terms *terms, struct term shape, const uint32_t *operands)
{
    terms->work += 1 + shape.count;
    terms->spent |= terms->work > MAX_WORK || terms->count == MAX_TERMS;
    if (terms->spent)
        return 0;
    if (shape.token == TOKEN_not && shape.count && terms->items[*operands].token == TOKEN_not)
        return terms->operands[terms->items[*operands].first];

    uint64_t hash = detail_with(shape.detail, (uint64_t)shape.token << 56);
    for (uint32_t i = 0; i < shape.count; i++)
        hash = detail_with(hash, operands[i]);
    uint32_t at = (uint32_t)(hash >> 32) & (terms->slot_count - 1);
    for (; terms->slots[at]; at = (at + 1) & (terms->slot_count - 1), terms->work++) {
        uint32_t known = (uint32_t)terms->slots[at];
        if (terms->slots[at] >> 32 == hash >> 32 &&
            is_same(terms, &terms->items[known], &shape, operands))
            return known;
    }

    if (terms->operand_count + shape.count > terms->operand_room) {
        terms->operand_room = 2 * (terms->operand_count + shape.count);
        terms->operands = g_renew(uint32_t, terms->operands, terms->operand_room);
    }
    shape.first = terms->operand_count;
    shape.mark = 0;
    for (uint32_t i = 0; i < shape.count; i++) {
        shape.open |= terms->items[operands[i]].open;
        terms->operands[terms->operand_count++] = operands[i];
    }
    terms->items[terms->count] = shape;
    terms->slots[at] = hash >> 32 << 32 | terms->count;
    if (++terms->count == terms->slot_count / 2)
        grow(terms);
    return terms->count - 1;
}

static bool is_settled(const struct terms *terms, uint32_t term)
{
    return !terms->items[term].open || terms->items[term].mark == terms->marks;
}

static uint32_t copy_of(const struct terms *terms, uint32_t term)
{
    return terms->items[term].open ? terms->items[term].copy : term;
}

uint32_t terms_parameter(struct terms *terms, uint32_t position, uint8_t sort)
{
    struct term shape = {~(uint64_t)position, .token = TOKEN_symbol, .sort = sort, .open = true};
    return terms_make(terms, shape, NULL);
}

static uint64_t position_of(const struct term *term)
{
    return term->open && !term->count ? ~term->detail : UINT64_MAX;
}

uint32_t terms_substitute(struct terms *terms, uint32_t body, const uint32_t *arguments,
                          size_t count)
{
    bool same = true;
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++) {
        same &= position_of(&terms->items[arguments[i]]) == i;
        hash = detail_with(hash, (uint64_t)arguments[i] << 16);
    }
    if (same)
        return body;
    terms->marks += hash != terms->last_arguments;
    terms->last_arguments = hash;
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(stack, body);
    while (stack->len && !terms->spent) {
        uint32_t height = stack->len, term = g_array_index(stack, uint32_t, height - 1);
        struct term shape = terms->items[term];
        bool settled = is_settled(terms, term);
        for (uint32_t i = 0; !settled && i < shape.count; i++)
            if (!is_settled(terms, terms->operands[shape.first + i]))
                g_array_append_val(stack, terms->operands[shape.first + i]);
        if (stack->len > height)
            continue;
        g_array_set_size(stack, height - 1);
        if (settled)
            continue;
        g_array_set_size(copies, shape.count);
        for (uint32_t i = 0; i < shape.count; i++)
            g_array_index(copies, uint32_t, i) = copy_of(terms, terms->operands[shape.first + i]);
        uint64_t position = position_of(&shape);
        shape.open = false;
        uint32_t copy = position < count
                            ? arguments[position]
                            : terms_make(terms, shape, (uint32_t *)(void *)copies->data);
        terms->items[term].mark = terms->marks;
        terms->items[term].copy = copy;
    }
    return terms->spent ? 0 : copy_of(terms, body);
}

static bool has_context(const struct term *term)
{
    return term->token == TOKEN_symbol && term->mark > 1;
}

/* Leaves in each term's mark how many operand slots it fills. Returns how many contexts there are.
 */
static size_t measure(struct terms *terms, uint32_t root, struct graph *graph)
{
    size_t contexts = 0;
    for (uint32_t t = 0; t <= root; t++) {
        terms->items[t].mark = t == root;
        terms->items[t].copy = 0;
    }
    for (uint32_t t = root; t > 0; t--) {
        const struct term *term = &terms->items[t];
        if (!term->mark)
            continue;
        for (uint32_t i = 0; i < term->count; i++)
            terms->items[terms->operands[term->first + i]].mark++;
        contexts += has_context(term);
        graph->nodes += term->count ? 1 : term->mark + has_context(term);
        graph->link_count += has_context(term) ? term->mark : term->count;
    }
    return contexts;
}

/* Breadth first from the root, which is node 0, with the contexts at the end. A term's copy is its
 * node, or for a symbol its context. */
struct graph *terms_graph(struct terms *terms, uint32_t root)
{
    g_autoptr(graph_t) graph = g_new0(struct graph, 1);
    size_t contexts = measure(terms, root, graph);
    if (!root || terms->spent || graph->nodes > GRAPH_MAX_NODES ||
        graph->link_count > GRAPH_MAX_LINKS)
        return NULL;
    graph->tokens = g_new(uint8_t, graph->nodes);
    graph->degrees = g_new0(uint32_t, graph->nodes);
    graph->links = g_new(uint32_t, graph->link_count + 1);
    memset(graph->tokens, TOKEN_context, graph->nodes);
    g_autofree uint32_t *term_of = g_new0(uint32_t, graph->nodes);
    uint32_t found = 1, next_context = (uint32_t)(graph->nodes - contexts), *link = graph->links;
    *term_of = root;
    for (uint32_t node = 0; node < found; node++) {
        struct term *term = &terms->items[term_of[node]];
        graph->tokens[node] = term->token;
        graph->degrees[node] = term->count + has_context(term);
        if (has_context(term))
            *link++ = term->copy = term->copy ? term->copy : next_context++;
        for (uint32_t i = 0; i < term->count; i++) {
            uint32_t index = terms->operands[term->first + i];
            struct term *operand = &terms->items[index];
            if (operand->count && operand->copy) {
                *link++ = operand->copy;
                continue;
            }
            operand->copy = operand->count ? found : operand->copy;
            term_of[found] = index;
            *link++ = found++;
        }
    }
    return g_steal_pointer(&graph);
}
