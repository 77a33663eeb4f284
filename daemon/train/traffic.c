/* A stopped run is continued by drawing, from the runs that went on longer, one after another until
 * one of them ends: Efron's redistribution to the right, which samples the Kaplan-Meier estimate.
 * Only runs that were launched at random can be drawn, since a race's own runs are stopped by the
 * winner, and that says something about them. */
#include "train/traffic.h"

#include "selector/encoding.h"
#include "train/learners/training_set.h"
#include "train/learners/work.h"

#include <math.h>

enum { MAX_DONORS = 500, NEAREST = 3 };

/* In instances of the same logic. */
#define LEAST_HALF_LIFE 200
#define HALF_LIFE_PART 0.3

/* A donor from further off than this does more harm than none. */
#define REACH 0.1F
#define HARDNESS_WEIGHT 0.2F

struct neighbour {
    size_t row;
    float distance;
};

/* The instances of one logic, newest first. */
struct batch {
    const struct dataset *dataset;
    struct instance **rows;
    size_t count;
    float *places; /* for each, its scaled features and then its hardness */
    size_t width;
    GArray *donors; /* of size_t: rows */
    struct observation *filled;
    uint32_t seed;
};

static int newest_first(const void *one, const void *other)
{
    const struct instance *a = *(struct instance *const *)one,
                          *b = *(struct instance *const *)other;
    if (a->created != b->created)
        return a->created < b->created ? 1 : -1;
    return (a->request < b->request) - (a->request > b->request);
}

static int nearest_first(const void *one, const void *other)
{
    const struct neighbour *a = one, *b = other;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

static float hardness(const struct batch *b, const struct instance *row)
{
    double least_s = 2 * row->limit_s;
    for (size_t s = 0; s < b->dataset->solvers->len; s++)
        least_s = fmin(least_s, observation_par2(row->observations[s], row->limit_s));
    return (float)log(0.1 +
                      (row->served.state ? observation_par2(row->served, row->limit_s) : least_s));
}

/* Scaled so that two instances are 1 apart on average, before their hardness counts. */
static void place_rows(struct batch *b)
{
    b->places = g_new0(float, b->count *(b->dataset->feature_count + 1));
    g_autofree float *column = g_new(float, b->count);
    size_t stride = b->dataset->feature_count + 1;
    for (size_t f = 0; f < b->dataset->feature_count; f++) {
        float mean = 0, spread = 0;
        for (size_t i = 0; i < b->count; i++)
            mean += (column[i] = feature_log(b->rows[i]->features[f])) / (float)b->count;
        for (size_t i = 0; i < b->count; i++)
            spread += (column[i] - mean) * (column[i] - mean) / (float)b->count;
        for (size_t i = 0; spread > 1e-6F && i < b->count; i++)
            b->places[i * stride + b->width] = column[i] / sqrtf(spread);
        b->width += spread > 1e-6F;
    }
    for (size_t i = 0; i < b->count; i++) {
        for (size_t f = 0; f < b->width; f++)
            b->places[i * stride + f] /= (float)b->width;
        b->places[i * stride + b->width] = HARDNESS_WEIGHT * hardness(b, b->rows[i]);
    }
    b->width++;
}

static bool is_open(struct observation observation, double limit_s)
{
    return observation.state <= OBSERVATION_CENSORED && observation.time_s < 0.9 * limit_s;
}

/* One of the nearest observations that ran longer than this one, or else a missing one. */
static struct observation draw_donor(const struct batch *b, const GArray *near, size_t solver,
                                     struct observation observation, GRand *random)
{
    struct observation drawn = {0};
    double total = 0;
    for (size_t i = 0, found = 0; i < near->len && found < NEAREST; i++) {
        const struct instance *donor = b->rows[g_array_index(near, struct neighbour, i).row];
        double weight = donor->inverse_weights[solver] * donor->weight;
        if (weight <= 0 || donor->observations[solver].time_s <= observation.time_s)
            continue;
        found++;
        total += weight;
        drawn = g_rand_double(random) * total < weight ? donor->observations[solver] : drawn;
    }
    return drawn;
}

static void fill_row(size_t index, void *data)
{
    const struct batch *b = data;
    const struct instance *row = b->rows[index];
    size_t solvers = b->dataset->solvers->len, stride = b->dataset->feature_count + 1;
    struct observation *observations =
        memcpy(b->filled + index * solvers, row->observations, solvers * sizeof *observations);
    if (row->complete)
        return;
    g_autoptr(GArray) near = g_array_new(FALSE, FALSE, sizeof(struct neighbour));
    for (size_t i = 0; i < b->donors->len; i++) {
        size_t donor = g_array_index(b->donors, size_t, i);
        const float *here = b->places + index * stride, *there = b->places + donor * stride;
        float distance = 0;
#pragma omp simd reduction(+ : distance)
        for (size_t f = 0; f < b->width; f++)
            distance += fabsf(here[f] - there[f]);
        if (distance <= REACH)
            g_array_append_vals(near, &(struct neighbour){donor, distance}, 1);
    }
    g_array_sort(near, nearest_first);

    g_autoptr(GRand) random = random_for(b->seed, index);
    for (size_t s = 0; s < solvers; s++) {
        while (is_open(observations[s], row->limit_s)) {
            struct observation drawn = draw_donor(b, near, s, observations[s], random);
            if (drawn.state == OBSERVATION_MISSING || drawn.state == OBSERVATION_WRONG)
                break;
            observations[s] = drawn;
        }
    }
}

static bool has_weighted_run(const struct batch *b, const struct instance *row)
{
    for (size_t s = 0; s < b->dataset->solvers->len; s++)
        if (row->inverse_weights[s] > 0)
            return true;
    return false;
}

static void prepare_logic(const struct dataset *dataset, GPtrArray *rows, uint32_t seed)
{
    size_t solvers = dataset->solvers->len;
    g_ptr_array_sort(rows, newest_first);
    g_autoptr(GArray) donors = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autofree struct observation *filled = g_new(struct observation, rows->len * solvers);
    struct batch b = {dataset,          (struct instance **)rows->pdata,
                      rows->len,        .donors = donors,
                      .filled = filled, .seed = seed};
    double half_life = fmax(LEAST_HALF_LIFE, HALF_LIFE_PART * (double)b.count);
    for (size_t i = 0; i < b.count; i++) {
        b.rows[i]->weight = (float)exp2(-(double)i / half_life);
        if (donors->len < MAX_DONORS && has_weighted_run(&b, b.rows[i]))
            g_array_append_val(donors, i);
    }
    place_rows(&b);
    work_each(b.count, fill_row, &b);
    for (size_t i = 0; i < b.count; i++)
        memcpy(b.rows[i]->observations, filled + i * solvers, solvers * sizeof *filled);
    g_free(b.places);
}

static bool has_races(const GPtrArray *instances)
{
    for (size_t i = 0; i < instances->len; i++)
        if (!((struct instance *)instances->pdata[i])->complete)
            return true;
    return false;
}

void traffic_prepare(struct dataset *dataset, uint32_t seed)
{
    g_autoptr(GPtrArray) logics = instances_by_logic(dataset->instances);
    for (size_t i = 0; i < logics->len; i++)
        if (has_races(logics->pdata[i]))
            prepare_logic(dataset, logics->pdata[i], seed);
}
