/* Sibyl's network, forward: GATv2 layers, jumping knowledge, attention pooling and a dense head. */
#pragma once

#include "selector/kernels.h"
#include "selector/selector.pb-c.h"

enum { GNN_DENSE_LAYERS = 3 };

/* Where a network's parameters lie. Its `struct gat`s come first. The pooling has a weight for each
 * pooled number, then a bias. A dense layer has a row of weights for each output, then biases. */
struct gnn_layout {
    size_t first_pooled; /* level; all from there up are pooled */
    size_t pooled;       /* numbers */
    size_t pooling;
    size_t widths[GNN_DENSE_LAYERS + 1];
    size_t dense[GNN_DENSE_LAYERS + 1]; /* the last is the number of parameters */
};

struct gnn_layout gnn_layout_of(const Stored__Gnn *gnn);
bool gnn_is_valid(const Stored__Gnn *gnn);

/* The activations of one forward pass over a graph. */
struct gnn_pass {
    const Stored__Gnn *gnn;
    const struct wl_partition *wl_partition;
    const struct kernels *kernels;
    struct gnn_layout layout;
    struct attending layers[WL_PARTITION_MAX_LAYERS + 1]; /* by level; level 0 has only outputs */
    float *gates, *shares;                                /* of the pooling, for each top class */
    float *values[GNN_DENSE_LAYERS + 1]; /* the pooled numbers and one more, ..., the scores */
};

/* The partition must have as many layers as the network. Without `keep`, only the values are
 * kept. */
void gnn_forward(struct gnn_pass *pass, const Stored__Gnn *gnn,
                 const struct wl_partition *wl_partition, const struct kernels *kernels, bool keep);
void gnn_pass_done(struct gnn_pass *pass);

/* The pooled numbers and then the scores, where the highest is best. To be freed. */
float *gnn_view(const Stored__Gnn *gnn, const struct graph *graph);

static inline float gnn_leak(float value, float sign)
{
    return sign > 0 ? value : value * GNN_SLOPE;
}
