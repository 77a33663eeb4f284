/* Compiled twice: with -mavx2 and WIDE_KERNELS, and plainly. */
#include "selector/kernels.h"

#include <math.h>

enum { LANES = 8, VECTORS = GNN_WIDTH / LANES, TILE_ROWS = 4, TILE_DEPTH = 128 };

G_STATIC_ASSERT(GNN_WIDTH % KERNEL_COLUMNS == 0 && KERNEL_COLUMNS == 2 * LANES);

typedef float vector __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
typedef int32_t mask __attribute__((vector_size(LANES * sizeof(float))));

#define AT(pointer) ((vector *)(void *)(pointer))
#define SUM(v) ((((v)[0] + (v)[4]) + ((v)[2] + (v)[6])) + (((v)[1] + (v)[5]) + ((v)[3] + (v)[7])))

/* `value` where `sign` is above 0, and elsewhere `value` times the slope. */
#define LEAK(value, sign, slope)                                                                   \
    ((vector)((((sign) > 0) & (mask)(value)) | (~((sign) > 0) & (mask)((value) * (slope)))))

static inline __attribute__((always_inline)) void multiply_tile(const struct product *p, size_t row,
                                                                size_t rows, size_t column,
                                                                size_t from, size_t to)
{
    vector sums[TILE_ROWS][2] = {0};
    for (size_t k = from; k < to; k++) {
        const vector *b = AT(p->b + k * p->columns + column);
        for (size_t r = 0; r < rows; r++) {
            float a = p->a[(row + r) * p->row_step + k * p->depth_step];
            sums[r][0] += a * b[0];
            sums[r][1] += a * b[1];
        }
    }
    for (size_t r = 0; r < rows; r++) {
        AT(p->c + (row + r) * p->columns + column)[0] += sums[r][0];
        AT(p->c + (row + r) * p->columns + column)[1] += sums[r][1];
    }
}

/* In blocks, so that a strip of b stays in the first cache while rows of a pass over it. */
static void multiply(const struct product *p)
{
    for (size_t first = 0; first < p->rows; first += TILE_DEPTH) {
        size_t last = MIN(first + TILE_DEPTH, p->rows);
        for (size_t from = 0; from < p->depth; from += TILE_DEPTH) {
            size_t to = MIN(from + TILE_DEPTH, p->depth);
            for (size_t column = 0; column < p->columns; column += KERNEL_COLUMNS) {
                size_t row = first;
                for (; row + TILE_ROWS <= last; row += TILE_ROWS)
                    multiply_tile(p, row, TILE_ROWS, column, from, to);
                for (; row < last; row++)
                    multiply_tile(p, row, 1, column, from, to);
            }
        }
    }
}

static const vector *as_source(const float *projections, size_t class, size_t head)
{
    return AT(projections + class * GNN_PROJECTION + head * GNN_WIDTH);
}

static const vector *as_target(const float *projections, size_t class, size_t head)
{
    return as_source(projections, class, GNN_HEADS + head);
}

static void distribute_attention(const struct attending *layer, size_t class, size_t head)
{
    const struct level *level = layer->level;
    size_t first = level->starts[class], end = level->starts[class + 1];
    const vector *target = as_target(layer->projections, level->below[class], head);
    const vector *attention = AT(layer->gat->attention + head * GNN_WIDTH);
    const vector *by_type = AT(layer->gat->by_type + head * GNN_WIDTH);
    float *shares = layer->shares + head, largest = -INFINITY, total = 0;
    for (size_t e = first; e < end; e++) {
        const vector *source = as_source(layer->projections, level->bundles[e].source, head);
        vector sums[2] = {0};
        for (size_t i = 0; i < VECTORS; i++) {
            vector mixed = source[i] + target[i] + level->bundles[e].type * by_type[i];
            sums[i % 2] += attention[i] * LEAK(mixed, mixed, GNN_SCORE_SLOPE);
        }
        vector sum = sums[0] + sums[1];
        shares[e * GNN_HEADS] = SUM(sum);
        largest = MAX(largest, shares[e * GNN_HEADS]);
    }
    for (size_t e = first; e < end; e++) {
        float lag = shares[e * GNN_HEADS] - largest;
        total += shares[e * GNN_HEADS] = lag > -40 ? level->bundles[e].count * expf(lag) : 0;
    }
    for (size_t e = first; e < end; e++)
        shares[e * GNN_HEADS] /= total;
}

static void attend(const struct attending *layer)
{
    const struct level *level = layer->level;
    for (size_t class = 0; class < level->classes; class ++) {
        for (size_t head = 0; head < GNN_HEADS; head++)
            distribute_attention(layer, class, head);
        vector sums[VECTORS] = {0};
        for (size_t e = level->starts[class]; e < level->starts[class + 1]; e++) {
            for (size_t head = 0; head < GNN_HEADS; head++) {
                const vector *source =
                    as_source(layer->projections, level->bundles[e].source, head);
                for (size_t i = 0; i < VECTORS; i++)
                    sums[i] += layer->shares[e * GNN_HEADS + head] * source[i];
            }
        }
        for (size_t i = 0; i < VECTORS; i++) {
            vector value = sums[i] * (1.0F / GNN_HEADS) + AT(layer->gat->output_biases)[i];
            AT(layer->outputs + class * GNN_WIDTH)[i] = LEAK(value, value, GNN_SLOPE);
        }
    }
}

static inline float dot(const vector *one, const vector *other)
{
    vector sums[2] = {0};
    for (size_t i = 0; i < VECTORS; i++)
        sums[i % 2] += one[i] * other[i];
    vector sum = sums[0] + sums[1];
    return SUM(sum);
}

/* `by_sum` is the derivative by this head's weighted sum. */
static void head_back(const struct attending *layer, size_t class, size_t head,
                      const vector *restrict by_sum, float *by_projections, struct gat *by_gat)
{
    const struct level *level = layer->level;
    size_t first = level->starts[class], end = level->starts[class + 1];
    const vector *target = as_target(layer->projections, level->below[class], head);
    const vector *attention = AT(layer->gat->attention + head * GNN_WIDTH);
    const vector *by_type = AT(layer->gat->by_type + head * GNN_WIDTH);
    vector *to_target = (vector *)as_target(by_projections, level->below[class], head);
    vector *to_attention = AT(by_gat->attention + head * GNN_WIDTH);
    vector *to_type = AT(by_gat->by_type + head * GNN_WIDTH);
    float mean = 0;
    for (size_t e = first; e < end; e++)
        mean += layer->shares[e * GNN_HEADS + head] *
                dot(by_sum, as_source(layer->projections, level->bundles[e].source, head));

    for (size_t e = first; e < end; e++) {
        struct bundle bundle = level->bundles[e];
        const vector *source = as_source(layer->projections, bundle.source, head);
        vector *to_source = (vector *)as_source(by_projections, bundle.source, head);
        float share = layer->shares[e * GNN_HEADS + head];
        float by_score = share * (dot(by_sum, source) - mean);
        for (size_t i = 0; i < VECTORS; i++) {
            vector mixed = source[i] + target[i] + bundle.type * by_type[i];
            vector slope = LEAK(by_score + (vector){0}, mixed, GNN_SCORE_SLOPE);
            vector by_mixed = slope * attention[i];
            to_attention[i] += slope * mixed;
            to_type[i] += bundle.type * by_mixed;
            to_target[i] += by_mixed;
            to_source[i] += by_mixed + share * by_sum[i];
        }
    }
}

static void attend_back(const struct attending *layer, const float *by_outputs,
                        float *by_projections, struct gat *by_gat)
{
    for (size_t class = 0; class < layer->level->classes; class ++) {
        vector by_sum[VECTORS];
        for (size_t i = 0; i < VECTORS; i++) {
            vector by_output = AT(by_outputs + class * GNN_WIDTH)[i];
            by_sum[i] = LEAK(by_output, AT(layer->outputs + class * GNN_WIDTH)[i], GNN_SLOPE);
            AT(by_gat->output_biases)[i] += by_sum[i];
            by_sum[i] *= 1.0F / GNN_HEADS;
        }
        for (size_t head = 0; head < GNN_HEADS; head++)
            head_back(layer, class, head, by_sum, by_projections, by_gat);
    }
}

extern const struct kernels wide_kernels;

#ifdef WIDE_KERNELS
const struct kernels wide_kernels = {multiply, attend, attend_back};
#else
const struct kernels portable_kernels = {multiply, attend, attend_back};

const struct kernels *best_kernels(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return &wide_kernels;
#endif
    return &portable_kernels;
}
#endif
