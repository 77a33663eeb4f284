#include "model/model.h"

#include "model/dataset.h"
#include "model/forest.h"
#include "model/novelty.h"
#include "model/schedule.h"

#include <math.h>

double tune(const char *name, double fallback);
double tune(const char *name, double fallback) { const char *v = getenv(name); return v ? atof(v) : fallback; }

enum { HEDGE_TIMES = 6 };

#define EVEN_WEIGHT ((float)tune("EVEN", 0.1))
#define HEDGE_WEIGHT ((float)tune("HEDGE", 0.01))
#define HEDGE_INSTANCES ((float)tune("HEDGEN", 2))
#define NOVEL_HEDGE ((float)tune("NHEDGE", 0.1))
#define NOVEL_EVEN ((float)tune("NEVEN", 0.8))
#define NOVEL_SCALE ((float)tune("NSCALE", 2))
#define TOLERATED_WRONG_WEIGHT 0.01F

struct model *model_new(Stored__Model *stored, const char *const *names)
{
    struct model *model = g_atomic_rc_box_new(struct model);
    *model = (struct model){
        stored, features_locate((const char *const *)stored->features, stored->n_features, names)};
    return model;
}

struct model *model_ref(struct model *model)
{
    return g_atomic_rc_box_acquire(model);
}

static void clear_model(void *data)
{
    struct model *model = data;
    stored__model__free_unpacked(model->stored, NULL);
    g_free(model->sources);
}

void model_unref(struct model *model)
{
    g_atomic_rc_box_release_full(model, clear_model);
}

const Stored__Part *model_part(const struct model *model, const char *logic)
{
    for (size_t i = 0; i < model->stored->n_parts; i++)
        if (g_str_equal(model->stored->parts[i]->logic, logic))
            return model->stored->parts[i];
    return NULL;
}

int model_column(const struct model *model, const Stored__Part *part, const char *name,
                 const char *version)
{
    for (size_t column = 0; column < part->n_solvers; column++) {
        const Stored__Solver *solver = model->stored->solvers[part->solvers[column]];
        if (g_str_equal(solver->name, name) && g_str_equal(solver->version, version))
            return (int)column;
    }
    return -1;
}

/* Weighs the rows by likeness to the query. Returns how unfamiliar that is, from 0 to 1. */
static float weigh_rows(const struct model *model, const struct plan_request *request,
                        float *weights)
{
    const Stored__Part *part = request->part;
    float novelty = 1;
    float likeness = 0;
    if (request->features && part->n_roots) {
        g_autofree float *logs = g_new(float, model->stored->n_features);
        for (size_t f = 0; f < model->stored->n_features; f++) {
            float value = model->sources[f] < 0 ? 0 : request->features[model->sources[f]];
            logs[f] = value > 0 ? log1pf(value) : 0;
        }
        forest_weigh(part, logs, weights);
        float far = novelty_distance(part, logs, weights) / (NOVEL_SCALE * part->usual_distance);
        novelty = 1 - 1 / (1 + far * far);
        likeness = (1 - EVEN_WEIGHT) * (1 - NOVEL_EVEN * novelty);
    }
    for (size_t row = 0, rows = part_rows(part); row < rows; row++)
        weights[row] *= likeness;
    for (size_t i = 0; i < part->n_even_rows; i++)
        weights[part->even_rows[i]] += (1 - likeness) * part->even_weights[i];
    return novelty;
}

/* Fills in one solver's times on the rows that have weight. Returns the weight that it solves. */
static float copy_column(const Stored__Part *part, int column, const uint32_t *rows,
                         const float *weights, size_t count, float *times_s)
{
    float solved = 0, wrong = 0;
    for (size_t i = 0; column >= 0 && i < count; i++) {
        float time_s = part->times_s[rows[i] * part->n_solvers + (size_t)column];
        wrong += time_s < 0 ? weights[i] : 0;
        solved += time_s >= 0 && isfinite(time_s) ? weights[i] : 0;
        times_s[i] = time_s < 0 ? INFINITY : time_s;
    }
    if (wrong <= TOLERATED_WRONG_WEIGHT)
        return column < 0 ? 1 : solved;
    for (size_t i = 0; i < count; i++)
        times_s[i] = INFINITY;
    return 0;
}

/* Beside the rows come made-up scenarios in which one solver alone succeeds, after a time anywhere
 * up to the limit. They buy every capable solver a slice, which is what saves a query that the
 * training data did not foresee. They weigh more with fewer rows and with a stranger query. */
struct plan *model_plan(const struct model *model, const struct plan_request *request)
{
    const Stored__Part *part = request->part;
    size_t all_rows = part_rows(part);
    g_autofree float *weights = g_new0(float, all_rows + request->solvers * HEDGE_TIMES);
    float novelty = weigh_rows(model, request, weights);

    g_autofree uint32_t *rows = g_new(uint32_t, all_rows);
    size_t kept = 0;
    for (size_t row = 0; row < all_rows; row++) {
        if (weights[row] > 0) {
            weights[kept] = weights[row];
            rows[kept++] = (uint32_t)row;
        }
    }

    size_t count = kept + request->solvers * HEDGE_TIMES;
    g_autofree float *times_s = g_new(float, request->solvers *count);
    for (size_t i = 0; i < request->solvers * count; i++)
        times_s[i] = INFINITY;
    float hedge = HEDGE_WEIGHT + NOVEL_HEDGE * novelty + HEDGE_INSTANCES / (float)part->instances;
    for (size_t s = 0; s < request->solvers; s++) {
        float *column_s = times_s + s * count;
        float solved = copy_column(part, request->columns[s], rows, weights, kept, column_s);
        for (size_t k = 0; k < HEDGE_TIMES; k++) {
            size_t at = kept + s * HEDGE_TIMES + k;
            weights[at] = hedge * powf(solved, (float)tune("HPOW", 1)) / (float)(request->solvers * HEDGE_TIMES);
            column_s[at] = (float)request->limit_s * (float)tune("HTOP", 0.3) * powf((float)tune("HSTEP", 0.25), (float)k);
        }
    }
    struct scenarios scenarios = {count, request->solvers, weights, times_s};
    return schedule_build(&scenarios, request->lanes, request->limit_s);
}
