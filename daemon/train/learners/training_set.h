/* What every learner is given: a training set of rows, and hyperparameters. */
#pragma once

#include "selector/selector.pb-c.h"

#include <glib.h>
#include <stdbool.h>

struct training_set {
    size_t rows, inputs;
    const float *values;    /* row after row */
    size_t outputs;         /* the number of classes, or 1 for a regression */
    const uint32_t *labels; /* below `outputs`; NULL for a regression */
    const float *targets;   /* only for a regression */
    const float *weights;   /* of each row */
};

/* docs/reference/methods.md says what each means. */
enum setting {
    SETTING_ACTIVATION,
    SETTING_WIDTH,
    SETTING_NODES,
    SETTING_RATE,
    SETTING_L2,
    SETTING_BATCH,
    SETTING_EPOCHS,
    SETTING_PATIENCE,
    SETTING_VALIDATION,
    SETTING_LAMBDA,
    SETTING_RESCALE,
    SETTING_C,
    SETTING_GAMMA,
    SETTING_K,
    SETTING_TREES,
    SETTING_DEPTH,
    SETTING_LEAF,
    SETTING_BALANCED,
    SETTING_LOG,
    SETTING_FEATURES,
    SETTING_LAYERS,
    SETTING_JUMPING,
    SETTING_LOSS,
    SETTING_SIZE,
    SETTING_CAP,
    SETTING_POOL,
    SETTING_PORTABLE,
    SETTING_COUNT,
};

struct hyperparameters {
    double values[SETTING_COUNT];
    uint32_t seed;
    double fraction; /* of the progress bar */
};

static inline size_t grid_size(const struct hyperparameters *hyperparameters, enum setting setting)
{
    return (size_t)hyperparameters->values[setting];
}

/* A generator for one of many pieces of work, so that threads do not change the result. */
static inline GRand *random_for(uint32_t seed, size_t piece)
{
    return g_rand_new_with_seed_array((guint32[]){seed, (guint32)piece}, 2);
}

/* Below `count`, without a division. */
static inline size_t random_index(GRand *random, size_t count)
{
    return (size_t)((uint64_t)g_rand_int(random) * count >> 32);
}

/* Moves a random one of items[at..count) to `at`, and returns it. */
static inline uint32_t random_draw(GRand *random, uint32_t *items, size_t at, size_t count)
{
    size_t other = at + random_index(random, count - at);
    uint32_t drawn = items[other];
    items[other] = items[at];
    return items[at] = drawn;
}

/* 0, 1, 2 ... in order, or shuffled if there is a generator. To be freed. */
static inline uint32_t *indices_new(size_t count, GRand *random)
{
    uint32_t *indices = g_new0(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        indices[i] = (uint32_t)i;
    for (size_t i = 0; random && i < count; i++)
        random_draw(random, indices, i, count);
    return indices;
}

/* An empty message of selector.proto, to be freed with the one that holds it. */
#define STORED_NEW(Type, type) stored_new(sizeof(Stored__##Type), &stored__##type##__descriptor)
static inline void *stored_new(size_t size, const ProtobufCMessageDescriptor *type)
{
    void *message = g_malloc(size);
    protobuf_c_message_init(type, message);
    return message;
}
