#include "learn/sapling.h"

#include "model/forest.h"

void sapling_init(struct sapling *sapling)
{
    *sapling = (struct sapling){g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                g_array_new(FALSE, TRUE, sizeof(uint32_t))};
}

struct twig sapling_next(struct sapling *sapling, GArray *stack)
{
    struct twig twig = g_array_index(stack, struct twig, stack->len - 1);
    g_array_set_size(stack, stack->len - 1);
    if (twig.parent != SIZE_MAX)
        g_array_index(sapling->nodes, uint32_t, twig.parent * NODE_WIDTH + NODE_RIGHT) =
            sapling->nodes->len / NODE_WIDTH;
    return twig;
}

void sapling_add_leaf(struct sapling *sapling, size_t leaf_at)
{
    uint32_t node[NODE_WIDTH] = {[NODE_FEATURE] = NODE_LEAF, [NODE_RIGHT] = (uint32_t)leaf_at};
    g_array_append_vals(sapling->nodes, node, NODE_WIDTH);
}

void sapling_add_fork(struct sapling *sapling, GArray *stack, struct twig twig, size_t left,
                      uint32_t feature, float threshold)
{
    struct twig children[] = {
        {twig.from + left, twig.count - left, sapling->nodes->len / NODE_WIDTH, twig.depth + 1,
         twig.constants},
        {twig.from, left, SIZE_MAX, twig.depth + 1, twig.constants},
    };
    g_array_append_vals(stack, children, 2);
    uint32_t node[NODE_WIDTH] = {[NODE_FEATURE] = feature};
    memcpy(&node[NODE_THRESHOLD], &threshold, sizeof threshold);
    g_array_append_vals(sapling->nodes, node, NODE_WIDTH);
}

uint32_t *saplings_join(struct sapling *saplings, size_t count)
{
    uint32_t *roots = g_new0(uint32_t, count);
    for (size_t t = 1; t < count; t++) {
        GArray *nodes = saplings[t].nodes, *leaves = saplings[t].leaves;
        roots[t] = saplings->nodes->len / NODE_WIDTH;
        for (size_t at = 0; at < nodes->len; at += NODE_WIDTH) {
            uint32_t *node = &g_array_index(nodes, uint32_t, at);
            node[NODE_RIGHT] += node[NODE_FEATURE] == NODE_LEAF ? saplings->leaves->len : roots[t];
        }
        g_array_append_vals(saplings->nodes, nodes->data, nodes->len);
        g_array_append_vals(saplings->leaves, leaves->data, leaves->len);
        g_array_unref(nodes);
        g_array_unref(leaves);
    }
    return roots;
}
