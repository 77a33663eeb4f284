#include "train/learners/trees.h"

#include "selector/forest.h"
#include "train/learners/work.h"

#include <math.h>

struct forest {
    const struct ranks *ranks;
    const struct training_set *training_set;
    const struct hyperparameters *hyperparameters;
    struct tree_builder *builders;
    double *gains; /* a row for each tree, or NULL */
};

static Stored__Trees *store(struct tree_builder *builders, size_t count)
{
    Stored__Trees *trees = STORED_NEW(Trees, trees);
    trees->roots = tree_builders_join(builders, count);
    trees->n_roots = count;
    trees->n_nodes = builders->nodes->len;
    trees->nodes = (void *)g_array_free(builders->nodes, FALSE);
    trees->n_leaves = builders->leaves->len;
    trees->leaves = (void *)g_array_free(builders->leaves, FALSE);
    return trees;
}

static struct cart cart_for(const struct ranks *ranks, const struct training_set *training_set,
                            const struct hyperparameters *hyperparameters, GRand *random)
{
    return (struct cart){ranks,
                         training_set,
                         grid_size(hyperparameters, SETTING_DEPTH),
                         MAX(grid_size(hyperparameters, SETTING_LEAF), 1),
                         training_set->inputs,
                         .random = random};
}

Stored__Trees *trees_single(const struct ranks *ranks, const struct training_set *training_set,
                            const struct hyperparameters *hyperparameters)
{
    g_autoptr(GRand) random = random_for(hyperparameters->seed, 0);
    struct cart cart = cart_for(ranks, training_set, hyperparameters, random);
    struct tree_builder builder;
    cart_grow(&cart, &builder);
    work_advance(hyperparameters->fraction);
    return store(&builder, 1);
}

/* Draws as many rows as have weight, with replacement. */
static float *bootstrap(const struct training_set *training_set, GRand *random)
{
    g_autofree uint32_t *rows = g_new0(uint32_t, training_set->rows);
    size_t count = 0;
    for (uint32_t row = 0; row < training_set->rows; row++)
        if (training_set->weights[row] > 0)
            rows[count++] = row;
    float *weights = g_new0(float, training_set->rows);
    for (size_t i = 0; i < count; i++) {
        uint32_t row = rows[random_index(random, count)];
        weights[row] += training_set->weights[row];
    }
    return weights;
}

static void grow_in_forest(size_t tree, void *data)
{
    const struct forest *forest = data;
    g_autoptr(GRand) random = random_for(forest->hyperparameters->seed, tree);
    g_autofree float *weights = bootstrap(forest->training_set, random);
    struct training_set sample = *forest->training_set;
    sample.weights = weights;
    struct cart cart = cart_for(forest->ranks, &sample, forest->hyperparameters, random);
    cart.tries = (size_t)sqrt((double)sample.inputs);
    cart.gains = forest->gains ? forest->gains + tree * sample.inputs : NULL;
    cart_grow(&cart, &forest->builders[tree]);
    work_advance(forest->hyperparameters->fraction /
                 forest->hyperparameters->values[SETTING_TREES]);
}

Stored__Trees *trees_forest(const struct ranks *ranks, const struct training_set *training_set,
                            const struct hyperparameters *hyperparameters, double *gains)
{
    size_t count = grid_size(hyperparameters, SETTING_TREES);
    g_autofree struct tree_builder *builders = g_new0(struct tree_builder, count);
    g_autofree double *each = gains ? g_new0(double, count * training_set->inputs) : NULL;
    work_each(count, grow_in_forest,
              &(struct forest){ranks, training_set, hyperparameters, builders, each});
    for (size_t i = 0; each && i < count * training_set->inputs; i++)
        gains[i % training_set->inputs] += each[i];
    return store(builders, count);
}

/* Draws as many rows as there are, each in proportion to its chance. */
static void resample(const double *chances, size_t rows, GRand *random, float *counts)
{
    g_autofree double *ends = g_new0(double, rows);
    for (size_t row = 0; row < rows; row++) {
        ends[row] = chances[row] + (row ? ends[row - 1] : 0);
        counts[row] = 0;
    }
    for (size_t i = 0; i < rows; i++) {
        double point = g_rand_double(random) * ends[rows - 1];
        size_t low = 0;
        for (size_t span = rows; span > 1; span -= span / 2)
            low += ends[low + span / 2 - 1] <= point ? span / 2 : 0;
        counts[low]++;
    }
}

/* Moves chance to the rows that the tree misses most. Returns its mean loss, from 0 to 1. */
static double reweigh(const struct training_set *training_set, const struct tree_builder *tree,
                      double *chances)
{
    g_autofree double *losses = g_new0(double, training_set->rows);
    double largest = 0, total = 0, loss = 0;
    for (size_t row = 0; row < training_set->rows; row++) {
        uint32_t leaf = nodes_descend((const uint32_t *)(void *)tree->nodes->data, 0,
                                      training_set->values + row * training_set->inputs);
        losses[row] = fabsf(g_array_index(tree->leaves, float, leaf) - training_set->targets[row]);
        largest = fmax(largest, losses[row]);
        total += chances[row];
        loss += chances[row] * losses[row];
    }
    if (loss <= 0)
        return 0;
    loss /= total * largest;
    for (size_t row = 0; row < training_set->rows; row++)
        chances[row] *= pow(loss / (1 - loss), 1 - losses[row] / largest) / total;
    return loss;
}

Stored__Trees *trees_boost(const struct ranks *ranks, const struct training_set *training_set,
                           const struct hyperparameters *hyperparameters)
{
    size_t most = grid_size(hyperparameters, SETTING_TREES), count = 0;
    g_autoptr(GRand) random = random_for(hyperparameters->seed, 0);
    g_autofree struct tree_builder *builders = g_new0(struct tree_builder, most);
    g_autofree double *chances = g_new0(double, training_set->rows);
    g_autofree float *counts = g_new0(float, training_set->rows);
    float *says = g_new0(float, most);
    for (size_t row = 0; row < training_set->rows; row++)
        chances[row] = training_set->weights[row];
    struct training_set sample = *training_set;
    sample.weights = counts;
    struct cart cart = cart_for(ranks, &sample, hyperparameters, random);

    /* A tree that is no better than chance ends it, and has no say unless it is the only one. */
    for (bool going = true; going && count < most; count++) {
        resample(chances, training_set->rows, random, counts);
        cart_grow(&cart, &builders[count]);
        double loss = reweigh(training_set, &builders[count], chances);
        going = loss > 0 && loss < 0.5;
        says[count] = going ? (float)log((1 - loss) / loss) : loss > 0 && count ? 0 : 1.0F;
    }
    work_advance(hyperparameters->fraction);
    Stored__Trees *trees = store(builders, count);
    trees->says = says;
    trees->n_says = count;
    return trees;
}
