#include "train/grow.h"

#include "selector/forest.h"
#include "train/learners/tree_builder.h"
#include "train/learners/work.h"

#include <math.h>

enum { MIN_LEAF_ROWS = 3 };

#define TRIED_FEATURES 0.7 /* the part of them that each split looks at */

struct grower {
    const struct samples *samples;
    GRand *random;
    struct tree_builder *tree;
    uint32_t *varying; /* the features that differ between any two rows */
    size_t varying_count;
    double *total, *left; /* sums of targets */
    size_t tries;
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
        struct split split = {.feature = random_draw(g->random, g->varying, i, g->varying_count),
                              .score = -1};
        tried += try_cut(g, rows, count, &split);
        if (split.score > best.score)
            best = split;
    }
    return best;
}

static uint32_t add_leaf(struct grower *g, uint32_t *rows, size_t count)
{
    uint32_t at = g->tree->leaves->len;
    uint32_t kept = (uint32_t)MIN(count, MAX_LEAF_ROWS);
    g_array_append_val(g->tree->leaves, kept);
    for (size_t i = 0; i < kept; i++) {
        uint32_t row = random_draw(g->random, rows, i, count);
        g_array_append_val(g->tree->leaves, row);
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

struct forest {
    const struct samples *samples;
    uint32_t seed;
    double fraction;
    uint32_t *varying;
    size_t varying_count;
    struct tree_builder *trees;
};

static void grow_tree(size_t index, void *data)
{
    struct forest *forest = data;
    const struct samples *samples = forest->samples;
    g_autoptr(GRand) random = random_for(forest->seed, index);
    g_autofree uint32_t *all_rows = indices_new(samples->rows, NULL);
    g_autofree uint32_t *varying = g_memdup2(forest->varying, samples->features * sizeof *varying);
    g_autofree double *sums = g_new(double, 2 * samples->outputs);
    struct grower g = {samples,
                       random,
                       &forest->trees[index],
                       varying,
                       forest->varying_count,
                       sums,
                       sums + samples->outputs,
                       (size_t)ceil(TRIED_FEATURES * (double)forest->varying_count)};
    tree_builder_init(g.tree);
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(struct pending_node));
    struct pending_node all = {.count = samples->rows, .parent = SIZE_MAX};
    g_array_append_val(stack, all);
    while (stack->len) {
        struct pending_node pending_node = tree_builder_next(g.tree, stack);
        uint32_t *rows = all_rows + pending_node.from;
        struct split split = choose_split(&g, rows, pending_node.count);
        if (split.feature == NODE_LEAF)
            tree_builder_add_leaf(g.tree, add_leaf(&g, rows, pending_node.count));
        else
            tree_builder_add_fork(g.tree, stack, pending_node,
                                  partition(&g, rows, pending_node.count, split), split.feature,
                                  split.threshold);
    }
    work_advance(forest->fraction / (double)forest->samples->trees);
}

static bool varies(const float *values, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (values[i] != values[0])
            return true;
    return false;
}

void grow_forest(const struct samples *samples, uint32_t seed, double fraction, Stored__Part *part)
{
    g_autofree uint32_t *varying = g_new0(uint32_t, samples->features);
    g_autofree struct tree_builder *trees = g_new0(struct tree_builder, samples->trees);
    struct forest forest = {samples, seed, fraction, .varying = varying, .trees = trees};
    for (size_t f = 0; f < samples->features; f++)
        if (varies(samples->inputs + f * samples->rows, samples->rows))
            varying[forest.varying_count++] = (uint32_t)f;
    work_each(samples->trees, grow_tree, &forest);
    part->n_roots = samples->trees;
    part->roots = tree_builders_join(forest.trees, samples->trees);
    part->n_nodes = forest.trees->nodes->len;
    part->nodes = (void *)g_array_free(forest.trees->nodes, FALSE);
    part->n_leaves = forest.trees->leaves->len;
    part->leaves = (void *)g_array_free(forest.trees->leaves, FALSE);
}
