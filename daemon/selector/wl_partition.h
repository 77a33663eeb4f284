/* A graph with the nodes merged that a network cannot tell apart.
 *
 * After one layer, two nodes have the same value if they had the same before it, and so had their
 * neighbours, counted by the type of edge. That is Weisfeiler and Leman's refinement. Queries
 * repeat themselves so much that thousands of nodes often come to a few dozen classes. */
#pragma once

#include "base/graph.h"

enum { WL_PARTITION_MAX_LAYERS = 6 };

/* `count` edges of one type, from nodes of one class of the level below. */
struct bundle {
    uint32_t source;
    float type, count;
};

struct level {
    size_t classes;
    uint32_t *below;  /* each one's class in the level below; at level 0, its token */
    uint32_t *starts; /* of each one's bundles, and then their end. Its self-loop is the first. */
    struct bundle *bundles;
};

struct wl_partition {
    size_t layers, nodes;
    struct level levels[WL_PARTITION_MAX_LAYERS + 1];
    float *sizes; /* the nodes in each class of the top level */
};

struct wl_partition *wl_partition_new(const struct graph *graph, size_t layers);
void wl_partition_free(struct wl_partition *wl_partition);
typedef struct wl_partition wl_partition_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wl_partition_t, wl_partition_free)
