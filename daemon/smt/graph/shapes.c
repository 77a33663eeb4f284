#include "smt/graph/shapes.h"

/* In shapes and operands that are made or looked at. Definitions can double a term at each step. */
enum { MAX_WORK = 4000000, MAX_SHAPES = 1 << 19, FIRST_SLOTS = 256 };

void shapes_init(struct shapes *shapes)
{
    *shapes = (struct shapes){.items = g_new0(struct shape, FIRST_SLOTS / 2),
                              .operands = g_new(uint32_t, FIRST_SLOTS),
                              .slots = g_new0(uint64_t, FIRST_SLOTS),
                              .count = 1,
                              .operand_room = FIRST_SLOTS,
                              .slot_count = FIRST_SLOTS};
}

void shapes_done(struct shapes *shapes)
{
    g_free(shapes->items);
    g_free(shapes->operands);
    g_free(shapes->slots);
}

static void grow(struct shapes *shapes)
{
    g_autofree uint64_t *old = shapes->slots;
    uint32_t before = shapes->slot_count;
    shapes->slot_count *= 4;
    shapes->items = g_renew(struct shape, shapes->items, shapes->slot_count / 2);
    shapes->slots = g_new0(uint64_t, shapes->slot_count);
    for (uint32_t i = 0; i < before; i++) {
        uint32_t at = (uint32_t)(old[i] >> 32) & (shapes->slot_count - 1);
        while (old[i] && shapes->slots[at])
            at = (at + 1) & (shapes->slot_count - 1);
        shapes->slots[at] |= old[i];
    }
}

static bool is_same(const struct shapes *shapes, const struct shape *one, const struct shape *other,
                    const uint32_t *operands)
{
    bool same =
        one->token == other->token && one->detail == other->detail && one->count == other->count;
    for (uint32_t i = 0; same && i < one->count; i++)
        same = shapes->operands[one->first + i] == operands[i];
    return same;
}

uint32_t shapes_make(struct shapes *shapes, struct shape shape, const uint32_t *operands)
{
    shapes->work += 1 + shape.count;
    shapes->spent |= shapes->work > MAX_WORK || shapes->count == MAX_SHAPES;
    if (shapes->spent)
        return 0;
    if (shape.token == TOKEN_not && shape.count && shapes->items[*operands].token == TOKEN_not)
        return shapes->operands[shapes->items[*operands].first];

    uint64_t hash = detail_with(shape.detail, (uint64_t)shape.token << 56);
    for (uint32_t i = 0; i < shape.count; i++)
        hash = detail_with(hash, operands[i]);
    uint32_t at = (uint32_t)(hash >> 32) & (shapes->slot_count - 1);
    for (; shapes->slots[at]; at = (at + 1) & (shapes->slot_count - 1), shapes->work++) {
        uint32_t known = (uint32_t)shapes->slots[at];
        if (shapes->slots[at] >> 32 == hash >> 32 &&
            is_same(shapes, &shapes->items[known], &shape, operands))
            return known;
    }

    if (shapes->operand_count + shape.count > shapes->operand_room) {
        shapes->operand_room = 2 * (shapes->operand_count + shape.count);
        shapes->operands = g_renew(uint32_t, shapes->operands, shapes->operand_room);
    }
    shape.first = shapes->operand_count;
    shape.mark = 0;
    for (uint32_t i = 0; i < shape.count; i++) {
        shape.open |= shapes->items[operands[i]].open;
        shapes->operands[shapes->operand_count++] = operands[i];
    }
    shapes->items[shapes->count] = shape;
    shapes->slots[at] = hash >> 32 << 32 | shapes->count;
    if (++shapes->count == shapes->slot_count / 2)
        grow(shapes);
    return shapes->count - 1;
}

static bool is_settled(const struct shapes *shapes, uint32_t item)
{
    return !shapes->items[item].open || shapes->items[item].mark == shapes->marks;
}

static uint32_t copy_of(const struct shapes *shapes, uint32_t item)
{
    return shapes->items[item].open ? shapes->items[item].copy : item;
}

uint32_t shapes_parameter(struct shapes *shapes, uint32_t position)
{
    struct shape shape = {~(uint64_t)position, .token = TOKEN_symbol, .open = true};
    return shapes_make(shapes, shape, NULL);
}

static uint64_t position_of(const struct shape *item)
{
    return item->open && !item->count ? ~item->detail : UINT64_MAX;
}

uint32_t shapes_substitute(struct shapes *shapes, uint32_t body, const uint32_t *arguments,
                           size_t count)
{
    bool same = true;
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++) {
        same &= position_of(&shapes->items[arguments[i]]) == i;
        hash = detail_with(hash, (uint64_t)arguments[i] << 16);
    }
    if (same)
        return body;
    shapes->marks += hash != shapes->last_arguments;
    shapes->last_arguments = hash;
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(stack, body);
    while (stack->len && !shapes->spent) {
        uint32_t height = stack->len, item = g_array_index(stack, uint32_t, height - 1);
        struct shape shape = shapes->items[item];
        bool settled = is_settled(shapes, item);
        for (uint32_t i = 0; !settled && i < shape.count; i++)
            if (!is_settled(shapes, shapes->operands[shape.first + i]))
                g_array_append_val(stack, shapes->operands[shape.first + i]);
        if (stack->len > height)
            continue;
        g_array_set_size(stack, height - 1);
        if (settled)
            continue;
        g_array_set_size(copies, shape.count);
        for (uint32_t i = 0; i < shape.count; i++)
            g_array_index(copies, uint32_t, i) = copy_of(shapes, shapes->operands[shape.first + i]);
        uint64_t position = position_of(&shape);
        shape.open = false;
        uint32_t copy = position < count
                            ? arguments[position]
                            : shapes_make(shapes, shape, (uint32_t *)(void *)copies->data);
        shapes->items[item].mark = shapes->marks;
        shapes->items[item].copy = copy;
    }
    return shapes->spent ? 0 : copy_of(shapes, body);
}

static bool has_context(const struct shape *item)
{
    return item->token == TOKEN_symbol && item->mark > 1;
}

/* Leaves in each shape's mark how many operand slots it fills. Returns how many contexts there are.
 */
static size_t measure(struct shapes *shapes, uint32_t root, struct graph *graph)
{
    size_t contexts = 0;
    for (uint32_t t = 0; t <= root; t++) {
        shapes->items[t].mark = t == root;
        shapes->items[t].copy = 0;
    }
    for (uint32_t t = root; t > 0; t--) {
        const struct shape *item = &shapes->items[t];
        if (!item->mark)
            continue;
        for (uint32_t i = 0; i < item->count; i++)
            shapes->items[shapes->operands[item->first + i]].mark++;
        contexts += has_context(item);
        graph->nodes += item->count ? 1 : item->mark + has_context(item);
        graph->link_count += has_context(item) ? item->mark : item->count;
    }
    return contexts;
}

/* Breadth first from the root, which is node 0, with the contexts at the end. A shape's copy is its
 * node, or for a symbol its context. */
struct graph *shapes_graph(struct shapes *shapes, uint32_t root)
{
    g_autoptr(graph_t) graph = g_new0(struct graph, 1);
    size_t contexts = measure(shapes, root, graph);
    if (!root || shapes->spent || graph->nodes > GRAPH_MAX_NODES ||
        graph->link_count > GRAPH_MAX_LINKS)
        return NULL;
    graph->tokens = g_new(uint8_t, graph->nodes);
    graph->degrees = g_new0(uint32_t, graph->nodes);
    graph->links = g_new(uint32_t, graph->link_count + 1);
    memset(graph->tokens, TOKEN_context, graph->nodes);
    g_autofree uint32_t *shape_of = g_new0(uint32_t, graph->nodes);
    uint32_t found = 1, next_context = (uint32_t)(graph->nodes - contexts), *link = graph->links;
    *shape_of = root;
    for (uint32_t node = 0; node < found; node++) {
        struct shape *item = &shapes->items[shape_of[node]];
        graph->tokens[node] = item->token;
        graph->degrees[node] = item->count + has_context(item);
        if (has_context(item))
            *link++ = item->copy = item->copy ? item->copy : next_context++;
        for (uint32_t i = 0; i < item->count; i++) {
            uint32_t index = shapes->operands[item->first + i];
            struct shape *operand = &shapes->items[index];
            if (operand->count && operand->copy) {
                *link++ = operand->copy;
                continue;
            }
            operand->copy = operand->count ? found : operand->copy;
            shape_of[found] = index;
            *link++ = found++;
        }
    }
    return g_steal_pointer(&graph);
}
