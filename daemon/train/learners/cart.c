#include "train/learners/cart.h"

#include "train/learners/work.h"

enum { FEW = 24, BINS_PER_ROW = 3, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* Gini's impurity is the squared error of one-hot targets, so one rule serves both kinds of tree:
 * each row adds an amount to the sum of its label, and a side is worth its squared sums by its
 * weight. */
struct member {
    uint32_t row, label;
    float weight, amount;
};

struct keyed {
    uint32_t key, index;
};

struct bin {
    double amount, weight;
    size_t rows;
};

struct grower {
    const struct cart *cart;
    size_t outputs;
    struct member *members; /* permuted so that each node's are together */
    struct keyed *keys, *spare;
    uint32_t *inputs; /* permuted so that a node's constant ones come first */
    double *total, *left;
    struct bin *bins; /* [rank * outputs + label] */
    double weight;
};

struct cut {
    uint32_t input, low, high; /* the ranks on either side */
    double worth;
};

/* By key - `least`, of which `span` is the largest. Returns whichever array then holds them. */
static struct keyed *sort_keys(struct keyed *keys, struct keyed *spare, size_t count,
                               uint32_t least, uint32_t span)
{
    for (size_t i = 1; count <= FEW && i < count; i++) {
        struct keyed moved = keys[i];
        size_t at = i;
        for (; at > 0 && keys[at - 1].key > moved.key; at--)
            keys[at] = keys[at - 1];
        keys[at] = moved;
    }
    for (unsigned shift = 0; count > FEW && shift < 32 && span >> shift; shift += DIGIT_BITS) {
        uint32_t starts[DIGITS + 1];
        size_t digits = MIN(span >> shift, DIGITS - 1) + 1;
        memset(starts, 0, (digits + 1) * sizeof *starts);
        for (size_t i = 0; i < count; i++)
            starts[((keys[i].key - least) >> shift) % DIGITS + 1]++;
        for (size_t d = 1; d < digits; d++)
            starts[d] += starts[d - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[((keys[i].key - least) >> shift) % DIGITS]++] = keys[i];
        struct keyed *sorted = spare;
        spare = keys;
        keys = sorted;
    }
    return keys;
}

struct ranking_job {
    struct ranks *ranks;
    const struct training_set *training_set;
};

static void rank_input(size_t input, void *data)
{
    const struct ranking_job *job = data;
    size_t rows = job->training_set->rows;
    const float *column = job->training_set->values + input;
    g_autofree struct keyed *keys = g_new0(struct keyed, 2 * rows);
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t bits;
        memcpy(&bits, &column[row * job->training_set->inputs], sizeof bits);
        keys[row] = (struct keyed){bits >> 31 ? ~bits : bits | 1U << 31, row}; /* as floats sort */
    }
    const struct keyed *sorted = sort_keys(keys, keys + rows, rows, 0, UINT32_MAX);
    float *values = job->ranks->values + input * rows;
    for (uint32_t i = 0, rank = 0; i < rows; i++) {
        float value = column[sorted[i].index * job->training_set->inputs];
        rank += i && value != values[rank];
        values[rank] = value;
        job->ranks->ranks[input * rows + sorted[i].index] = rank;
        job->ranks->counts[input] = rank + 1;
    }
}

void ranks_init(struct ranks *ranks, const struct training_set *training_set)
{
    size_t cells = training_set->rows * training_set->inputs;
    *ranks = (struct ranks){training_set->rows, training_set->inputs, g_new(uint32_t, cells),
                            g_new(float, cells), g_new0(uint32_t, training_set->inputs)};
    work_each(training_set->inputs, rank_input, &(struct ranking_job){ranks, training_set});
}

void ranks_done(struct ranks *ranks)
{
    g_free(ranks->ranks);
    g_free(ranks->values);
    g_free(ranks->counts);
}

static const uint32_t *ranks_of(const struct grower *g, size_t input)
{
    return g->cart->ranks->ranks + input * g->cart->ranks->rows;
}

/* Takes the cut that has `g->left` and that weight on its left, if it is worth more than `best`. */
static inline void consider(const struct grower *g, double weight, struct cut cut, struct cut *best)
{
    double left = 0, right = 0, rest = g->weight - weight;
    for (size_t k = 0; k < g->outputs; k++) {
        left += g->left[k] * g->left[k];
        right += (g->total[k] - g->left[k]) * (g->total[k] - g->left[k]);
    }
    if (rest > 0 && left * rest + right * weight > best->worth * weight * rest) {
        cut.worth = left / weight + right / rest;
        *best = cut;
    }
}

static bool try_by_sorting(struct grower *g, const struct member *members, size_t count,
                           uint32_t input, struct cut *best)
{
    const uint32_t *ranks = ranks_of(g, input);
    uint32_t least = UINT32_MAX, most = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = ranks[members[i].row];
        g->keys[i] = (struct keyed){rank, i};
        least = MIN(least, rank);
        most = MAX(most, rank);
    }
    if (least == most)
        return false;

    const struct keyed *sorted = sort_keys(g->keys, g->spare, count, least, most - least);
    double weight = 0;
    for (size_t i = 0; i + g->cart->leaf < count && sorted[i].key < most; i++) {
        const struct member *member = &members[sorted[i].index];
        g->left[member->label] += member->amount;
        weight += member->weight;
        if (sorted[i].key != sorted[i + 1].key && i + 1 >= g->cart->leaf)
            consider(g, weight, (struct cut){input, sorted[i].key, sorted[i + 1].key, 0}, best);
    }
    return true;
}

/* For an input with few values. The bins are empty before and after. */
static bool try_by_counting(struct grower *g, const struct member *members, size_t count,
                            uint32_t input, struct cut *best)
{
    const uint32_t *ranks = ranks_of(g, input);
    struct bin *restrict bins = g->bins;
    size_t outputs = g->outputs;
    for (size_t i = 0; i < count; i++) {
        struct bin *bin = &bins[ranks[members[i].row] * outputs + members[i].label];
        bin->amount += members[i].amount;
        bin->weight += members[i].weight;
        bin->rows++;
    }
    double weight = 0;
    size_t left = 0;
    uint32_t last = 0;
    bool varies = false;
    for (uint32_t rank = 0; left < count; rank++, bins += outputs) {
        size_t rows = 0;
        for (size_t k = 0; k < outputs; k++)
            rows += bins[k].rows;
        if (!rows)
            continue;
        if (left >= g->cart->leaf && count - left >= g->cart->leaf)
            consider(g, weight, (struct cut){input, last, rank, 0}, best);
        for (size_t k = 0; k < outputs; k++) {
            g->left[k] += bins[k].amount;
            weight += bins[k].weight;
            bins[k] = (struct bin){0};
        }
        varies = left;
        left += rows;
        last = rank;
    }
    return varies;
}

/* Improves `best` if it can. Returns false if the input is the same in all these rows. */
static bool try_input(struct grower *g, const struct member *members, size_t count, uint32_t input,
                      struct cut *best)
{
    for (size_t k = 0; k < g->outputs; k++)
        g->left[k] = 0;
    return g->cart->ranks->counts[input] * g->outputs <= BINS_PER_ROW * count
               ? try_by_counting(g, members, count, input, best)
               : try_by_sorting(g, members, count, input, best);
}

/* Constant inputs count as tries, but the search goes on until it has met one that is not. */
static struct cut choose_cut(struct grower *g, struct pending_node *pending_node)
{
    struct cut best = {.worth = -1};
    size_t inputs = g->cart->ranks->inputs;
    size_t known = pending_node->constants; /* and not drawn yet */
    size_t at = pending_node->constants;
    for (size_t tries = 0; at < inputs && (tries < g->cart->tries || at == pending_node->constants);
         tries++) {
        if (g->cart->tries < inputs && known &&
            random_index(g->cart->random, known + inputs - at) < known) {
            known--;
            continue;
        }
        uint32_t input = random_draw(g->cart->random, g->inputs, at, inputs);
        if (!try_input(g, g->members + pending_node->from, pending_node->count, input, &best)) {
            g->inputs[at] = g->inputs[pending_node->constants];
            g->inputs[pending_node->constants++] = input;
        }
        at++;
    }
    return best;
}

/* Returns whether the rows all have one target. */
static bool sum_up(struct grower *g, const struct member *members, size_t count)
{
    const float *targets = g->cart->training_set->targets;
    bool pure = true;
    g->weight = 0;
    memset(g->total, 0, g->outputs * sizeof *g->total);
    for (size_t i = 0; i < count; i++) {
        g->total[members[i].label] += members[i].amount;
        g->weight += members[i].weight;
        pure &= targets ? targets[members[i].row] == targets[members->row]
                        : members[i].label == members->label;
    }
    return pure;
}

static void add_leaf(const struct grower *g, struct tree_builder *out)
{
    tree_builder_add_leaf(out, out->leaves->len);
    for (size_t k = 0; k < g->outputs; k++)
        g_array_append_vals(out->leaves, &(float){(float)(g->total[k] / g->weight)}, 1);
}

static void add_fork(struct grower *g, struct tree_builder *out, GArray *stack,
                     struct pending_node pending_node, struct cut cut)
{
    struct member *members = g->members + pending_node.from;
    const uint32_t *ranks = ranks_of(g, cut.input);
    size_t left = 0;
    for (size_t i = 0; i < pending_node.count; i++) {
        struct member moved = members[i];
        members[i] = members[left];
        members[left] = moved;
        left += ranks[moved.row] <= cut.low;
    }
    const float *values = g->cart->ranks->values + cut.input * g->cart->ranks->rows;
    float middle = values[cut.low] / 2 + values[cut.high] / 2;
    tree_builder_add_fork(out, stack, pending_node, left, cut.input,
                          middle < values[cut.high] ? middle : values[cut.low]);
    for (size_t k = 0; k < g->outputs; k++)
        cut.worth -= g->total[k] * g->total[k] / g->weight;
    if (g->cart->gains)
        g->cart->gains[cut.input] += cut.worth;
}

static size_t gather_members(const struct training_set *training_set, struct member *members)
{
    size_t count = 0;
    for (uint32_t row = 0; row < training_set->rows; row++) {
        float weight = training_set->weights[row];
        if (weight > 0)
            members[count++] =
                training_set->targets
                    ? (struct member){row, 0, weight, weight * training_set->targets[row]}
                    : (struct member){row, training_set->labels[row], weight, weight};
    }
    return count;
}

void cart_grow(const struct cart *cart, struct tree_builder *out)
{
    const struct training_set *training_set = cart->training_set;
    size_t outputs = training_set->outputs;
    g_autofree struct member *members = g_new0(struct member, training_set->rows);
    g_autofree struct keyed *keys = g_new0(struct keyed, 2 * training_set->rows);
    g_autofree uint32_t *inputs = indices_new(training_set->inputs, NULL);
    g_autofree double *sums = g_new0(double, 2 * outputs);
    size_t most_values = 0;
    for (size_t i = 0; i < training_set->inputs; i++)
        most_values = MAX(most_values, cart->ranks->counts[i]);
    g_autofree struct bin *bins =
        g_new0(struct bin, MIN(most_values * outputs, BINS_PER_ROW * training_set->rows) + 1);
    struct grower g = {cart,   outputs, members,        keys, keys + training_set->rows,
                       inputs, sums,    sums + outputs, bins, 0};

    /* All pure leaves of classes share these numbers: zeros with a 1 in their middle. */
    tree_builder_init(out);
    g_array_set_size(out->leaves, 2 * (guint)outputs - 1);
    g_array_index(out->leaves, float, outputs - 1) = 1;

    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(struct pending_node));
    struct pending_node all = {.count = gather_members(training_set, members), .parent = SIZE_MAX};
    g_array_append_val(stack, all);
    while (stack->len) {
        struct pending_node pending_node = tree_builder_next(out, stack);
        bool pure = sum_up(&g, members + pending_node.from, pending_node.count);
        struct cut cut = {.worth = -1};
        if (!pure && pending_node.count >= 2 * cart->leaf &&
            (!cart->depth || pending_node.depth < cart->depth))
            cut = choose_cut(&g, &pending_node);
        if (cut.worth >= 0)
            add_fork(&g, out, stack, pending_node, cut);
        else if (pure && training_set->labels)
            tree_builder_add_leaf(out, outputs - 1 - members[pending_node.from].label);
        else
            add_leaf(&g, out);
    }
}
