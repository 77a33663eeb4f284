#include "selector/forest.h"

#include <string.h>

size_t part_rows(const Stored__Part *part)
{
    return part->n_times_s / part->n_solvers;
}

static bool leaf_is_valid(const Stored__Part *part, size_t at)
{
    if (at >= part->n_leaves)
        return false;
    const uint32_t *leaf = part->leaves + at;
    if (leaf[0] == 0 || leaf[0] > MAX_LEAF_ROWS || leaf[0] >= part->n_leaves - at)
        return false;
    for (size_t i = 1; i <= leaf[0]; i++)
        if (leaf[i] >= part_rows(part))
            return false;
    return true;
}

bool nodes_are_valid(const uint32_t *nodes, size_t length, const uint32_t *roots, size_t trees,
                     size_t features)
{
    size_t count = length / NODE_WIDTH;
    for (size_t i = 0; i < trees; i++)
        if (roots[i] >= count)
            return false;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *node = nodes + i * NODE_WIDTH;
        uint32_t right = node[NODE_RIGHT];
        if (node[NODE_FEATURE] != NODE_LEAF &&
            (node[NODE_FEATURE] >= features || right <= i + 1 || right >= count))
            return false;
    }
    return length % NODE_WIDTH == 0;
}

const uint32_t *nodes_step(const uint32_t *nodes, const uint32_t *node, const float *features)
{
    float threshold;
    memcpy(&threshold, &node[NODE_THRESHOLD], sizeof threshold);
    return features[node[NODE_FEATURE]] <= threshold
               ? node + NODE_WIDTH
               : nodes + (size_t)node[NODE_RIGHT] * NODE_WIDTH;
}

uint32_t nodes_descend(const uint32_t *nodes, uint32_t root, const float *features)
{
    const uint32_t *node = nodes + (size_t)root * NODE_WIDTH;
    while (node[NODE_FEATURE] != NODE_LEAF)
        node = nodes_step(nodes, node, features);
    return node[NODE_RIGHT];
}

bool forest_is_valid(const Stored__Part *part, size_t features)
{
    if (!nodes_are_valid(part->nodes, part->n_nodes, part->roots, part->n_roots, features))
        return false;
    for (size_t at = 0; at < part->n_nodes; at += NODE_WIDTH)
        if (part->nodes[at + NODE_FEATURE] == NODE_LEAF &&
            !leaf_is_valid(part, part->nodes[at + NODE_RIGHT]))
            return false;
    return true;
}

void forest_weigh(const Stored__Part *part, const float *logs, float *weights)
{
    for (size_t tree = 0; tree < part->n_roots; tree++) {
        const uint32_t *leaf = part->leaves + nodes_descend(part->nodes, part->roots[tree], logs);
        float weight = 1 / ((float)leaf[0] * (float)part->n_roots);
        for (size_t i = 1; i <= leaf[0]; i++)
            weights[leaf[i]] += weight;
    }
}
