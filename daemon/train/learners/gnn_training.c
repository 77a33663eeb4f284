#include "train/learners/gnn_training.h"

#include "train/learners/adam.h"
#include "train/learners/checkpoint.h"
#include "train/learners/gnn_backward.h"
#include "train/learners/work.h"

#include <math.h>
#include <sodium.h>

enum { MAX_LANES = 8 }; /* of a batch: each has a gradient of its own, and may have a thread */

#define RATE_DROP 0.1
#define LEAST_RATE 0.99e-7
#define LEAST_GAIN 1e-4 /* of the validation loss */

static void fill(float *values, size_t count, double bound, GRand *random)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)g_rand_double_range(random, -bound, bound);
}

/* Glorot's bounds for the attention layers, and 1 / sqrt(inputs) for the rest, as in PyTorch. */
Stored__Gnn *gnn_new(const struct hyperparameters *hyperparameters, size_t solvers)
{
    Stored__Gnn *gnn = STORED_NEW(Gnn, gnn);
    gnn->layers = (uint32_t)grid_size(hyperparameters, SETTING_LAYERS);
    gnn->jumping = grid_size(hyperparameters, SETTING_JUMPING) > 0;
    gnn->sized = grid_size(hyperparameters, SETTING_SIZE) > 0;
    gnn->outputs = (uint32_t)solvers;
    struct gnn_layout layout = gnn_layout_of(gnn);
    gnn->n_parameters = layout.dense[GNN_DENSE_LAYERS];
    gnn->parameters = g_new0(float, gnn->n_parameters);

    g_autoptr(GRand) random = random_for(hyperparameters->seed, 0);
    for (size_t l = 0; l < gnn->layers; l++) {
        struct gat *gat = (struct gat *)(void *)gnn->parameters + l;
        fill((float *)gat->weights, GNN_WIDTH * GNN_PROJECTION, sqrt(6.0 / (GNN_WIDTH + GNN_SPAN)),
             random);
        fill(gat->biases, GNN_PROJECTION, 1 / sqrt(GNN_WIDTH), random);
        fill(gat->attention, GNN_SPAN, sqrt(6.0 / (GNN_HEADS + GNN_WIDTH)), random);
        fill(gat->by_type, GNN_SPAN, sqrt(6.0 / (1 + GNN_SPAN)), random);
    }
    fill(gnn->parameters + layout.pooling, layout.pooled + 1, 1 / sqrt((double)layout.pooled),
         random);
    for (size_t l = 0; l < GNN_DENSE_LAYERS; l++)
        fill(gnn->parameters + layout.dense[l], layout.dense[l + 1] - layout.dense[l],
             1 / sqrt((double)layout.widths[l]), random);
    return gnn;
}

struct schedule {
    size_t epoch, idle;
    double rate, least_loss;
};

struct trainer {
    Stored__Gnn *gnn;
    const struct gnn_training_set *training_set;
    const struct hyperparameters *hyperparameters;
    size_t taught; /* graphs; the rest are for validation */
    double unit;
    struct adam adam;

    /* Of the current batch: */
    const uint32_t *graphs;
    size_t count, lanes;
    float *gradients; /* of each lane; NULL while validating */
    double losses[MAX_LANES];
};

static const float *costs_of(const struct trainer *t, size_t graph)
{
    return t->training_set->costs + graph * t->training_set->solvers;
}

/* The mean difference between two solvers, which keeps the weighted loss the size of the other. */
static double cost_unit(const struct trainer *t)
{
    double sum = 0, pairs = 0;
    for (size_t graph = 0; graph < t->taught; graph++) {
        const float *costs = costs_of(t, graph);
        for (size_t one = 0; one < t->training_set->solvers; one++) {
            for (size_t other = 0; other < one; other++) {
                float difference = fabsf(costs[one] - costs[other]);
                sum += isnan(difference) ? 0 : difference;
                pairs += !isnan(difference);
            }
        }
    }
    return sum > 0 ? sum / pairs : 1;
}

static void run_lane(size_t lane, void *data)
{
    struct trainer *t = data;
    float *gradient = t->gradients ? t->gradients + lane * t->gnn->n_parameters : NULL;
    g_autofree float *by_scores = g_new0(float, t->training_set->solvers);
    if (gradient)
        memset(gradient, 0, t->gnn->n_parameters * sizeof *gradient);
    t->losses[lane] = 0;
    for (size_t i = lane; i < t->count; i += t->lanes) {
        struct gnn_pass pass;
        gnn_forward(&pass, t->gnn, t->training_set->partitions[t->graphs[i]], best_kernels(),
                    gradient);
        double loss = gnn_loss(pass.values[GNN_DENSE_LAYERS], costs_of(t, t->graphs[i]),
                               t->training_set->solvers, t->unit, by_scores);
        for (size_t s = 0; s < t->training_set->solvers; s++)
            by_scores[s] /= (float)t->count;
        if (gradient && loss > 0)
            gnn_backward(&pass, by_scores, gradient);
        t->losses[lane] += loss;
        gnn_pass_done(&pass);
    }
}

/* Returns the sum of the losses. The first lane's gradient becomes the batch's. */
static double run_batch(struct trainer *t, const uint32_t *graphs, size_t count, float *gradients)
{
    t->graphs = graphs;
    t->count = count;
    t->lanes = MIN(count, MAX_LANES);
    t->gradients = gradients;
    work_each(t->lanes, run_lane, t);
    double loss = 0;
    for (size_t lane = 0, size = t->gnn->n_parameters; lane < t->lanes; lane++) {
        loss += t->losses[lane];
        for (size_t i = 0; gradients && lane && i < size; i++)
            gradients[i] += gradients[lane * size + i];
    }
    return loss;
}

/* With replacement, so that each solver is the best of equally many. */
static void draw_balanced(const struct trainer *t, GRand *random, uint32_t *order)
{
    size_t solvers = t->training_set->solvers;
    g_autofree uint32_t *bests = g_new0(uint32_t, t->taught);
    g_autofree double *wins = g_new0(double, solvers);
    double fewest = INFINITY;
    for (size_t graph = 0; graph < t->taught; graph++) {
        const float *costs = costs_of(t, graph);
        for (uint32_t s = 1; s < solvers; s++)
            bests[graph] =
                costs[s] < costs[bests[graph]] || isnan(costs[bests[graph]]) ? s : bests[graph];
        wins[bests[graph]]++;
    }
    for (size_t s = 0; s < solvers; s++)
        fewest = wins[s] > 0 ? fmin(fewest, wins[s]) : fewest;
    for (size_t i = 0; i < t->taught;) {
        order[i] = (uint32_t)random_index(random, t->taught);
        i += g_rand_double(random) * wins[bests[order[i]]] <= fewest;
    }
}

static void run_epoch(struct trainer *t, struct schedule *schedule, float *gradients)
{
    const struct hyperparameters *hyperparameters = t->hyperparameters;
    g_autoptr(GRand) random = random_for(hyperparameters->seed, 1 + schedule->epoch++);
    g_autofree uint32_t *order = indices_new(t->training_set->graphs, NULL);
    for (size_t i = 0; i < t->taught; i++)
        random_draw(random, order, i, t->taught);
    if (grid_size(hyperparameters, SETTING_BALANCED))
        draw_balanced(t, random, order);

    double loss = 0, fraction = hyperparameters->fraction /
                                hyperparameters->values[SETTING_EPOCHS] / (double)t->taught;
    for (size_t from = 0, size = grid_size(hyperparameters, SETTING_BATCH); from < t->taught;
         from += size) {
        size_t count = MIN(size, t->taught - from);
        loss += run_batch(t, order + from, count, gradients);
        adam_step(&t->adam, t->gnn->parameters, gradients, schedule->rate,
                  (float)hyperparameters->values[SETTING_L2]);
        work_advance(fraction * (double)count);
    }
    if (t->taught < t->training_set->graphs)
        loss = run_batch(t, order + t->taught, t->training_set->graphs - t->taught, NULL);

    bool better = loss < schedule->least_loss * (1 - LEAST_GAIN);
    schedule->least_loss = better ? loss : schedule->least_loss;
    schedule->idle = better ? 0 : schedule->idle + 1;
    if (schedule->idle > grid_size(hyperparameters, SETTING_PATIENCE)) {
        schedule->rate *= RATE_DROP;
        schedule->idle = 0;
    }
}

/* Of all that decides the result. */
static void make_key(const struct trainer *t, uint8_t *key)
{
    const struct gnn_training_set *training_set = t->training_set;
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, CHECKPOINT_KEY_BYTES);
    crypto_generichash_update(&hash, (const uint8_t *)t->hyperparameters->values,
                              sizeof t->hyperparameters->values);
    crypto_generichash_update(&hash, (const uint8_t *)&t->hyperparameters->seed,
                              sizeof t->hyperparameters->seed);
    crypto_generichash_update(&hash, (const uint8_t *)training_set->costs,
                              training_set->graphs * training_set->solvers *
                                  sizeof *training_set->costs);
    for (size_t graph = 0; graph < training_set->graphs; graph++) {
        const struct wl_partition *wl_partition = training_set->partitions[graph];
        for (const struct level *at = wl_partition->levels;
             at <= wl_partition->levels + wl_partition->layers; at++) {
            crypto_generichash_update(&hash, (const uint8_t *)at->below,
                                      at->classes * sizeof *at->below);
            if (at->starts)
                crypto_generichash_update(&hash, (const uint8_t *)at->bundles,
                                          at->starts[at->classes] * sizeof *at->bundles);
        }
        crypto_generichash_update(&hash, (const uint8_t *)wl_partition->sizes,
                                  wl_partition->levels[wl_partition->layers].classes *
                                      sizeof *wl_partition->sizes);
    }
    crypto_generichash_final(&hash, key, CHECKPOINT_KEY_BYTES);
}

size_t gnn_train(Stored__Gnn *gnn, const struct gnn_training_set *training_set,
                 const struct hyperparameters *hyperparameters)
{
    size_t size = gnn->n_parameters, epochs = grid_size(hyperparameters, SETTING_EPOCHS);
    size_t kept =
        (size_t)(hyperparameters->values[SETTING_VALIDATION] * (double)training_set->graphs);
    g_autofree float *moments = g_new0(float, 2 * size);
    g_autofree float *gradients =
        g_new0(float, size *MIN(grid_size(hyperparameters, SETTING_BATCH), MAX_LANES));
    struct trainer t = {gnn, training_set, hyperparameters, training_set->graphs - kept,
                        .adam = {size, 0, moments}};
    t.unit = grid_size(hyperparameters, SETTING_LOSS) == GNN_LOSS_COST ? cost_unit(&t) : 0;
    struct schedule schedule = {.rate = hyperparameters->values[SETTING_RATE],
                                .least_loss = INFINITY};

    uint8_t key[CHECKPOINT_KEY_BYTES];
    const struct piece state[] = {{&schedule, sizeof schedule},
                                  {&t.adam.steps, sizeof t.adam.steps},
                                  {gnn->parameters, size * sizeof(float)},
                                  {moments, 2 * size * sizeof(float)}};
    if (training_set->checkpoint) {
        make_key(&t, key);
        checkpoint_load(training_set->checkpoint, key, state, G_N_ELEMENTS(state));
    }
    size_t first = schedule.epoch;
    work_advance(hyperparameters->fraction * (double)first / (double)epochs);
    while (schedule.epoch < epochs && schedule.rate >= LEAST_RATE) {
        run_epoch(&t, &schedule, gradients);
        if (training_set->checkpoint)
            checkpoint_save(training_set->checkpoint, key, state, G_N_ELEMENTS(state));
    }
    work_advance(hyperparameters->fraction * (double)(epochs - schedule.epoch) / (double)epochs);
    return schedule.epoch - first;
}
