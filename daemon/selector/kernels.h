/* The inner loops of Sibyl's network. One source is compiled for AVX2 and for any processor, and
 * both add in the same order without fused operations, so they give the same bits. */
#pragma once

#include "selector/wl_partition.h"

enum {
    GNN_WIDTH = TOKEN_COUNT,
    GNN_HEADS = 5,
    GNN_SPAN = GNN_HEADS * GNN_WIDTH,
    GNN_PROJECTION = 2 * GNN_SPAN, /* of a node: as a source for each head, then as a target */
    KERNEL_COLUMNS = 16,
};

#define GNN_SLOPE 0.01F      /* of the leaky ReLU after each layer */
#define GNN_SCORE_SLOPE 0.2F /* of the one inside the attention */

/* The parameters of a GATv2 layer, or the derivatives by them. */
struct gat {
    float weights[GNN_WIDTH][GNN_PROJECTION];
    float biases[GNN_PROJECTION];
    float attention[GNN_SPAN];
    float by_type[GNN_SPAN];
    float output_biases[GNN_WIDTH];
};

/* Adds a times b to c. The rows of b and c have `columns` numbers, a multiple of KERNEL_COLUMNS. */
struct product {
    size_t rows, depth, columns;
    const float *a;
    size_t row_step, depth_step; /* in a */
    const float *b;
    float *c;
};

/* The inputs and outputs of one layer, on one level of a wl_partition. */
struct attending {
    const struct gat *gat;
    const struct level *level;
    float *projections; /* of each class below */
    float *shares;      /* of the attention, for each bundle and head */
    float *outputs;     /* of each class */
};

struct kernels {
    void (*multiply)(const struct product *product);
    /* Sets the shares and the outputs. */
    void (*attend)(const struct attending *layer);
    /* Adds to the derivatives by the projections, and by the parameters that come after those. */
    void (*attend_back)(const struct attending *layer, const float *by_outputs,
                        float *by_projections, struct gat *by_gat);
};

extern const struct kernels portable_kernels;

/* The fastest that this processor can run. */
const struct kernels *best_kernels(void);
