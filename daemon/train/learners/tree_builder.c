#include "train/learners/tree_builder.h"

#include "selector/forest.h"

void tree_builder_init(struct tree_builder *builder)
{
    *builder = (struct tree_builder){g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                     g_array_new(FALSE, TRUE, sizeof(uint32_t))};
}

struct pending_node tree_builder_next(struct tree_builder *builder, GArray *stack)
{
    struct pending_node pending_node = g_array_index(stack, struct pending_node, stack->len - 1);
    g_array_set_size(stack, stack->len - 1);
    if (pending_node.parent != SIZE_MAX)
        g_array_index(builder->nodes, uint32_t, pending_node.parent * NODE_WIDTH + NODE_RIGHT) =
            builder->nodes->len / NODE_WIDTH;
    return pending_node;
}

void tree_builder_add_leaf(struct tree_builder *builder, size_t leaf_at)
{
    uint32_t node[NODE_WIDTH] = {[NODE_FEATURE] = NODE_LEAF, [NODE_RIGHT] = (uint32_t)leaf_at};
    g_array_append_vals(builder->nodes, node, NODE_WIDTH);
}

void tree_builder_add_fork(struct tree_builder *builder, GArray *stack,
                           struct pending_node pending_node, size_t left, uint32_t feature,
                           float threshold)
{
    struct pending_node children[] = {
        {pending_node.from + left, pending_node.count - left, builder->nodes->len / NODE_WIDTH,
         pending_node.depth + 1, pending_node.constants},
        {pending_node.from, left, SIZE_MAX, pending_node.depth + 1, pending_node.constants},
    };
    g_array_append_vals(stack, children, 2);
    uint32_t node[NODE_WIDTH] = {[NODE_FEATURE] = feature};
    memcpy(&node[NODE_THRESHOLD], &threshold, sizeof threshold);
    g_array_append_vals(builder->nodes, node, NODE_WIDTH);
}

uint32_t *tree_builders_join(struct tree_builder *builders, size_t count)
{
    uint32_t *roots = g_new0(uint32_t, count);
    for (size_t t = 1; t < count; t++) {
        GArray *nodes = builders[t].nodes, *leaves = builders[t].leaves;
        roots[t] = builders->nodes->len / NODE_WIDTH;
        for (size_t at = 0; at < nodes->len; at += NODE_WIDTH) {
            uint32_t *node = &g_array_index(nodes, uint32_t, at);
            node[NODE_RIGHT] += node[NODE_FEATURE] == NODE_LEAF ? builders->leaves->len : roots[t];
        }
        g_array_append_vals(builders->nodes, nodes->data, nodes->len);
        g_array_append_vals(builders->leaves, leaves->data, leaves->len);
        g_array_unref(nodes);
        g_array_unref(leaves);
    }
    return roots;
}
