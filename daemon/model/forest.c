#include "model/forest.h"

#include <string.h>

size_t part_rows(const Stored__Part *part)
{
    return part->n_times_s / part->n_solvers;
}

static bool leaf_is_sound(const Stored__Part *part, size_t at)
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

bool forest_is_sound(const Stored__Part *part, size_t features)
{
    size_t count = part->n_nodes / NODE_WIDTH;
    for (size_t i = 0; i < part->n_roots; i++)
        if (part->roots[i] >= count)
            return false;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *node = part->nodes + i * NODE_WIDTH;
        uint32_t right = node[NODE_RIGHT];
        if (node[NODE_FEATURE] != NODE_LEAF) {
            if (node[NODE_FEATURE] >= features || right <= i + 1 || right >= count)
                return false;
        } else if (!leaf_is_sound(part, right)) {
            return false;
        }
    }
    return true;
}

void forest_weigh(const Stored__Part *part, const float *logs, float *weights)
{
    for (size_t tree = 0; tree < part->n_roots; tree++) {
        const uint32_t *node = part->nodes + (size_t)part->roots[tree] * NODE_WIDTH;
        while (node[NODE_FEATURE] != NODE_LEAF) {
            float threshold;
            memcpy(&threshold, &node[NODE_THRESHOLD], sizeof threshold);
            node = logs[node[NODE_FEATURE]] <= threshold
                       ? node + NODE_WIDTH
                       : part->nodes + (size_t)node[NODE_RIGHT] * NODE_WIDTH;
        }
        const uint32_t *leaf = part->leaves + node[NODE_RIGHT];
        float weight = 1 / ((float)leaf[0] * (float)part->n_roots);
        for (size_t i = 1; i <= leaf[0]; i++)
            weights[leaf[i]] += weight;
    }
}
