#include "train/grow.h"

#include "model/forest.h"

#include <math.h>

enum { TREES = 100, MIN_LEAF_ROWS = 3 };

#define TRIED_FEATURES 0.7 /* the part of them that each split looks at */

struct grower {
    const struct samples *samples;
    GRand *random;
    GArray *nodes, *leaves;
    uint32_t *rows;    /* permuted so that each node's are together */
    uint32_t *varying; /* the features that differ between any two rows */
    size_t varying_count;
    double *total, *left; /* sums of targets */
    size_t tries;
};

/* Rows that still need a node. */
struct pending {
    size_t from, count;
    size_t parent; /* whose right child it is, or SIZE_MAX */
};

struct split {
    uint32_t feature;
    float threshold;
    double score;
};

static const float *column(const struct grower *g, size_t feature)
{
    return g->samples->inputs + feature * g->samples->rows;
}

static void swap(uint32_t *items, size_t a, size_t b)
{
    uint32_t kept = items[a];
    items[a] = items[b];
    items[b] = kept;
}

/* Moves a random one of items[at..count) to `at`. */
static uint32_t draw(struct grower *g, uint32_t *items, size_t at, size_t count)
{
    swap(items, at, (size_t)g_rand_int_range(g->random, (gint32)at, (gint32)count));
    return items[at];
}

static size_t sum_targets(const struct grower *g, const uint32_t *rows, size_t count,
                          const float *values, float threshold, double *sums)
{
    size_t outputs = g->samples->outputs;
    size_t taken = 0;
    memset(sums, 0, outputs * sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        if (values && values[rows[i]] > threshold)
            continue;
        const float *targets = g->samples->targets + rows[i] * outputs;
        for (size_t k = 0; k < outputs; k++)
            sums[k] += targets[k];
        taken++;
    }
    return taken;
}

/* Scores one random cut by the squared error that it removes, up to a constant. Returns false if
 * the feature is the same in all these rows. */
static bool try_cut(struct grower *g, const uint32_t *rows, size_t count, struct split *split)
{
    const float *values = column(g, split->feature);
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = MIN(low, values[rows[i]]);
        high = MAX(high, values[rows[i]]);
    }
    if (low >= high)
        return false;

    split->threshold = (float)g_rand_double_range(g->random, low, high);
    size_t left = sum_targets(g, rows, count, values, split->threshold, g->left);
    if (left < MIN_LEAF_ROWS || count - left < MIN_LEAF_ROWS)
        return true;
    split->score = 0;
    for (size_t k = 0; k < g->samples->outputs; k++) {
        double right = g->total[k] - g->left[k];
        split->score +=
            g->left[k] * g->left[k] / (double)left + right * right / (double)(count - left);
    }
    return true;
}

static struct split choose_split(struct grower *g, const uint32_t *rows, size_t count)
{
    struct split best = {.feature = NODE_LEAF, .score = -1};
    if (count < 2 * MIN_LEAF_ROWS)
        return best;
    sum_targets(g, rows, count, NULL, 0, g->total);
    size_t tried = 0;
    for (size_t i = 0; i < g->varying_count && (tried < g->tries || best.score < 0); i++) {
        struct split split = {.feature = draw(g, g->varying, i, g->varying_count), .score = -1};
        tried += try_cut(g, rows, count, &split);
        if (split.score > best.score)
            best = split;
    }
    return best;
}

static uint32_t add_leaf(struct grower *g, uint32_t *rows, size_t count)
{
    uint32_t at = g->leaves->len;
    uint32_t kept = (uint32_t)MIN(count, MAX_LEAF_ROWS);
    g_array_append_val(g->leaves, kept);
    for (size_t i = 0; i < kept; i++) {
        uint32_t row = draw(g, rows, i, count);
        g_array_append_val(g->leaves, row);
    }
    return at;
}

static size_t partition(const struct grower *g, uint32_t *rows, size_t count, struct split split)
{
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        if (column(g, split.feature)[rows[i]] <= split.threshold)
            swap(rows, i, left++);
    return left;
}

static void grow_tree(struct grower *g)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(struct pending));
    struct pending all = {0, g->samples->rows, SIZE_MAX};
    g_array_append_val(stack, all);
    while (stack->len) {
        struct pending next = g_array_index(stack, struct pending, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        size_t index = g->nodes->len / NODE_WIDTH;
        if (next.parent != SIZE_MAX)
            g_array_index(g->nodes, uint32_t, next.parent * NODE_WIDTH + NODE_RIGHT) =
                (uint32_t)index;

        uint32_t *rows = g->rows + next.from;
        struct split split = choose_split(g, rows, next.count);
        uint32_t node[NODE_WIDTH] = {[NODE_FEATURE] = split.feature};
        if (split.feature == NODE_LEAF) {
            node[NODE_RIGHT] = add_leaf(g, rows, next.count);
        } else {
            memcpy(&node[NODE_THRESHOLD], &split.threshold, sizeof split.threshold);
            size_t left = partition(g, rows, next.count, split);
            struct pending children[] = {{next.from + left, next.count - left, index},
                                         {next.from, left, SIZE_MAX}};
            g_array_append_vals(stack, children, 2);
        }
        g_array_append_vals(g->nodes, node, NODE_WIDTH);
    }
}

static bool varies(const float *values, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (values[i] != values[0])
            return true;
    return false;
}

void grow_forest(const struct samples *samples, GRand *random, Stored__Part *part)
{
    g_autofree uint32_t *rows = g_new(uint32_t, samples->rows);
    g_autofree uint32_t *varying = g_new(uint32_t, samples->features);
    g_autofree double *total = g_new(double, samples->outputs);
    g_autofree double *left = g_new(double, samples->outputs);
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) leaves = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct grower g = {samples, random, nodes, leaves, rows, varying, .total = total, .left = left};
    for (size_t row = 0; row < samples->rows; row++)
        rows[row] = (uint32_t)row;
    for (size_t f = 0; f < samples->features; f++)
        if (varies(column(&g, f), samples->rows))
            varying[g.varying_count++] = (uint32_t)f;
    g.tries = (size_t)ceil(TRIED_FEATURES * (double)g.varying_count);

    part->n_roots = TREES;
    part->roots = g_new(uint32_t, TREES);
    for (size_t tree = 0; tree < part->n_roots; tree++) {
        part->roots[tree] = nodes->len / NODE_WIDTH;
        grow_tree(&g);
    }
    part->nodes = g_array_steal(nodes, &part->n_nodes);
    part->leaves = g_array_steal(leaves, &part->n_leaves);
}
