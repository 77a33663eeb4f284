/* What tells which of a part's rows are like a query: its trees, and where the rows lie. */
#include "base/compare.h"
#include "selector/encoding.h"
#include "selector/forest.h"
#include "selector/novelty.h"
#include "selector/vector.h"
#include "train/draft.h"
#include "train/grow.h"

#include <math.h>

enum { DISTANCE_SAMPLES = 200 };

enum { TREES = 100 }; /* under any method but the default one */

#define LEAST_USUAL_DISTANCE 0.5F
#define TIME_FLOOR_S 0.1 /* keeps differences between tiny times from shaping the trees */

static void row_logs(const struct draft *f, size_t row, float *logs)
{
    for (size_t i = 0; i < f->dataset->feature_count; i++)
        logs[i] = feature_log(f->rows[row]->features[i]);
}

/* For a single pick it matters only who is better, not how hard the input is. */
static void centre(float *values, size_t count)
{
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    for (size_t i = 0; i < count; i++)
        values[i] -= sum / (float)count;
}

static void grow(const struct draft *f, double fraction)
{
    Stored__Part *part = f->part;
    size_t features = f->dataset->feature_count;
    g_autofree float *logs = g_new(float, features);
    g_autofree float *inputs = g_new(float, features * f->row_count);
    g_autofree float *targets = g_new(float, f->row_count * part->n_solvers);
    part->n_lows = part->n_highs = features;
    part->lows = g_new0(float, features);
    part->highs = g_new0(float, features);
    for (size_t row = 0; row < f->row_count; row++) {
        row_logs(f, row, logs);
        for (size_t i = 0; i < features; i++) {
            inputs[i * f->row_count + row] = logs[i];
            part->lows[i] = row ? MIN(part->lows[i], logs[i]) : logs[i];
            part->highs[i] = row ? MAX(part->highs[i], logs[i]) : logs[i];
        }
        for (size_t c = 0; c < part->n_solvers; c++)
            targets[row * part->n_solvers + c] = (float)log(draft_par2(f, row, c) + TIME_FLOOR_S);
        if (part->untimed)
            centre(targets + row * part->n_solvers, part->n_solvers);
    }
    struct samples samples = {f->row_count,
                              features,
                              part->n_solvers,
                              inputs,
                              targets,
                              f->method->rule == STORED__RULE__SIMILAR
                                  ? method_setting(f->method, SETTING_TREES)
                                  : TREES};
    grow_forest(&samples, f->seed, fraction, part);
}

/* Records where the rows lie, and how far nine in ten of them are from their nearest other. */
static void locate(const struct draft *f)
{
    Stored__Part *part = f->part;
    size_t width = novelty_width(part);
    g_autofree float *logs = g_new(float, f->dataset->feature_count);
    part->places.len = f->row_count * width;
    part->places.data = g_malloc(part->places.len + 1);
    for (size_t row = 0; row < f->row_count; row++) {
        row_logs(f, row, logs);
        novelty_place(part, logs, part->places.data + row * width);
    }

    float distances[DISTANCE_SAMPLES];
    size_t count = MIN(f->row_count, DISTANCE_SAMPLES); /* the rows are in random order */
    for (size_t row = 0; row < count; row++) {
        g_autofree float *weights = g_new0(float, f->row_count);
        row_logs(f, row, logs);
        forest_weigh(part, logs, weights);
        weights[row] = 0;
        distances[row] = novelty_distance(part, logs, weights);
    }
    qsort(distances, count, sizeof *distances, compare_floats);
    part->usual_distance = MAX(distances[count * 9 / 10], LEAST_USUAL_DISTANCE);
}

void draft_add_likeness(const struct draft *draft, double fraction)
{
    grow(draft, fraction);
    locate(draft);
}
