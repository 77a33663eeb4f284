#include "selector/gnn.h"

#include <math.h>

struct gnn_layout gnn_layout_of(const Stored__Gnn *gnn)
{
    struct gnn_layout layout = {.first_pooled = gnn->jumping ? 0 : gnn->layers};
    layout.pooled = GNN_WIDTH * (gnn->layers + 1 - layout.first_pooled);
    layout.pooling = gnn->layers * (sizeof(struct gat) / sizeof(float));
    layout.widths[0] = layout.pooled + 1;
    layout.dense[0] = layout.pooling + layout.pooled + 1;
    for (size_t l = 1; l <= GNN_DENSE_LAYERS; l++) {
        layout.widths[l] = l < GNN_DENSE_LAYERS ? layout.widths[0] / 2 : gnn->outputs;
        layout.dense[l] = layout.dense[l - 1] + (layout.widths[l - 1] + 1) * layout.widths[l];
    }
    return layout;
}

bool gnn_is_valid(const Stored__Gnn *gnn)
{
    return gnn->layers <= WL_PARTITION_MAX_LAYERS && gnn->outputs &&
           gnn->n_parameters == gnn_layout_of(gnn).dense[GNN_DENSE_LAYERS];
}

/* In a fixed order, for the same bits on every processor. */
static float dot(const float *one, const float *other, size_t count)
{
    float sums[KERNEL_COLUMNS] = {0}, sum = 0;
    size_t whole = count - count % KERNEL_COLUMNS;
    for (size_t i = 0; i < whole; i += KERNEL_COLUMNS)
        for (size_t k = 0; k < KERNEL_COLUMNS; k++)
            sums[k] += one[i + k] * other[i + k];
    for (size_t i = whole; i < count; i++)
        sum += one[i] * other[i];
    for (size_t k = 0; k < KERNEL_COLUMNS; k++)
        sum += sums[k];
    return sum;
}

/* The first layer's input is one-hot, so it looks its rows up. */
static void run_layer(struct gnn_pass *pass, size_t index, bool keep)
{
    const struct gat *gat = (const struct gat *)(void *)pass->gnn->parameters + (index - 1);
    const struct level *level = &pass->wl_partition->levels[index];
    size_t rows = level[-1].classes;
    struct attending *layer = &pass->layers[index];
    *layer = (struct attending){gat, level, g_new(float, rows *GNN_PROJECTION),
                                g_new(float, level->starts[level->classes] * GNN_HEADS),
                                g_new(float, level->classes *GNN_WIDTH)};
    for (size_t row = 0; row < rows; row++) {
        float *restrict projection = layer->projections + row * GNN_PROJECTION;
        memcpy(projection, gat->biases, sizeof gat->biases);
        for (size_t i = 0; index == 1 && i < GNN_PROJECTION; i++)
            projection[i] += gat->weights[level[-1].below[row]][i];
    }
    if (index > 1)
        pass->kernels->multiply(&(struct product){rows, GNN_WIDTH, GNN_PROJECTION,
                                                  layer[-1].outputs, GNN_WIDTH, 1,
                                                  (const float *)gat->weights, layer->projections});
    pass->kernels->attend(layer);
    if (!keep) {
        g_clear_pointer(&layer->projections, g_free);
        g_clear_pointer(&layer->shares, g_free);
    }
}

/* A class's gate is the sum over its levels, so the sums are handed up from level to level. */
static void open_gates(struct gnn_pass *pass)
{
    const float *weights = pass->gnn->parameters + pass->layout.pooling;
    float bias = weights[pass->layout.pooled];
    for (size_t index = pass->layout.first_pooled; index <= pass->gnn->layers; index++) {
        const struct level *level = &pass->wl_partition->levels[index];
        g_autofree float *below = pass->gates;
        pass->gates = g_new0(float, level->classes);
        for (size_t c = 0; c < level->classes; c++)
            pass->gates[c] = (below ? below[level->below[c]] : bias) +
                             dot(weights, pass->layers[index].outputs + c * GNN_WIDTH, GNN_WIDTH);
        weights += GNN_WIDTH;
    }
}

static void pool(struct gnn_pass *pass)
{
    const struct wl_partition *wl_partition = pass->wl_partition;
    size_t classes = wl_partition->levels[wl_partition->layers].classes;
    float largest = -INFINITY;
    double total = 0;
    for (size_t c = 0; c < classes; c++)
        largest = fmaxf(largest, gnn_leak(pass->gates[c], pass->gates[c]));
    pass->shares = g_new0(float, classes);
    for (size_t c = 0; c < classes; c++) {
        float lag = gnn_leak(pass->gates[c], pass->gates[c]) - largest;
        total += pass->shares[c] = lag > -40 ? wl_partition->sizes[c] * expf(lag) : 0;
    }
    for (size_t c = 0; c < classes; c++)
        pass->shares[c] /= (float)total;

    g_autofree float *shares = g_memdup2(pass->shares, classes * sizeof *shares);
    for (size_t index = wl_partition->layers + 1; index-- > pass->layout.first_pooled;) {
        const struct level *level = &wl_partition->levels[index];
        float *restrict sums = pass->values[0] + (index - pass->layout.first_pooled) * GNN_WIDTH;
        float *below = g_new0(float, index ? level[-1].classes : TOKEN_COUNT);
        for (size_t c = 0; c < level->classes; c++) {
            for (size_t i = 0; i < GNN_WIDTH; i++)
                sums[i] += shares[c] * pass->layers[index].outputs[c * GNN_WIDTH + i];
            below[level->below[c]] += shares[c];
        }
        g_free(shares);
        shares = below;
    }
}

void gnn_forward(struct gnn_pass *pass, const Stored__Gnn *gnn,
                 const struct wl_partition *wl_partition, const struct kernels *kernels, bool keep)
{
    *pass = (struct gnn_pass){gnn, wl_partition, kernels, .layout = gnn_layout_of(gnn)};
    const struct gnn_layout *layout = &pass->layout;
    pass->layers[0].outputs = g_new0(float, wl_partition->levels[0].classes *GNN_WIDTH);
    for (size_t c = 0; c < wl_partition->levels[0].classes; c++)
        pass->layers[0].outputs[c * GNN_WIDTH + wl_partition->levels[0].below[c]] = 1;
    for (size_t index = 1; index <= gnn->layers; index++)
        run_layer(pass, index, keep);

    for (size_t l = 0; l <= GNN_DENSE_LAYERS; l++)
        pass->values[l] = g_new0(float, layout->widths[l]);
    open_gates(pass);
    pool(pass);
    pass->values[0][layout->pooled] = gnn->sized ? logf((float)wl_partition->nodes) / 10 : 0;
    for (size_t l = 0; l < GNN_DENSE_LAYERS; l++) {
        size_t inputs = layout->widths[l], outputs = layout->widths[l + 1];
        const float *weights = gnn->parameters + layout->dense[l];
        for (size_t k = 0; k < outputs; k++) {
            float sum =
                weights[outputs * inputs + k] + dot(weights + k * inputs, pass->values[l], inputs);
            pass->values[l + 1][k] = l + 1 < GNN_DENSE_LAYERS ? gnn_leak(sum, sum) : sum;
        }
    }
}

void gnn_pass_done(struct gnn_pass *pass)
{
    for (size_t index = 0; index <= pass->gnn->layers; index++) {
        g_free(pass->layers[index].projections);
        g_free(pass->layers[index].shares);
        g_free(pass->layers[index].outputs);
    }
    for (size_t l = 0; l <= GNN_DENSE_LAYERS; l++)
        g_free(pass->values[l]);
    g_free(pass->gates);
    g_free(pass->shares);
}

float *gnn_view(const Stored__Gnn *gnn, const struct graph *graph)
{
    g_autoptr(wl_partition_t) wl_partition = wl_partition_new(graph, gnn->layers);
    struct gnn_pass pass;
    gnn_forward(&pass, gnn, wl_partition, best_kernels(), false);
    float *view = g_new(float, pass.layout.pooled + gnn->outputs);
    memcpy(mempcpy(view, pass.values[0], pass.layout.pooled * sizeof *view),
           pass.values[GNN_DENSE_LAYERS], gnn->outputs * sizeof *view);
    gnn_pass_done(&pass);
    return view;
}
