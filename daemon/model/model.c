#include "model/model.h"

#include "model/dataset.h"
#include "model/forest.h"
#include "model/novelty.h"
#include "model/schedule.h"

#include <math.h>

/* Weights, beside 1 for all the rows together. */
#define EVEN_WEIGHT 0.1F /* for all rows alike, however familiar the query */
#define PICK_EVEN_WEIGHT 0.02F
#define HEDGE_WEIGHT 0.002F
#define NOVEL_HEDGE_WEIGHT 0.1F
#define HEDGE_INSTANCES 0.5F
#define TOLERATED_WRONG_WEIGHT 0.01F

/* A query is half unfamiliar at this many times the usual distance between rows. */
#define NOVEL_DISTANCE 2

/* A query is never just like a row, and is the same row made somewhat easier or harder. */
struct guess {
    float factor, weight;
};

static const struct guess guesses[] = {{0.8F, 0.5F}, {2, 0.42F}, {8, 0.08F}};
static const struct guess one_guess = {1.5F, 1};

static const float hedge_parts[] = {0.3F,   0.075F, 0.02F,
                                    0.005F, 0.001F, 0.0003F}; /* of the limit */

enum { GUESSES = G_N_ELEMENTS(guesses), HEDGES = G_N_ELEMENTS(hedge_parts) };

/* The rows that a plan is made from, each perhaps several times. */
struct sample {
    size_t count;
    uint32_t *rows;
    float *factors;
    float *weights; /* with room for the hedges */
};

struct model *model_new(Stored__Model *stored, const char *const *names)
{
    struct model *model = g_atomic_rc_box_new(struct model);
    *model = (struct model){
        stored, (enum kind)kind_parse(stored->kind),
        features_locate((const char *const *)stored->features, stored->n_features, names)};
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

static int find_solver(const struct model *model, const uint32_t *solvers, size_t count,
                       const char *name, const char *version)
{
    for (size_t i = 0; i < count; i++) {
        const Stored__Solver *solver = model->stored->solvers[solvers[i]];
        if (g_str_equal(solver->name, name) && g_str_equal(solver->version, version))
            return (int)i;
    }
    return MODEL_UNKNOWN;
}

int model_column(const struct model *model, const Stored__Part *part, const char *name,
                 const char *version)
{
    if (find_solver(model, part->unsound, part->n_unsound, name, version) >= 0)
        return MODEL_UNSOUND;
    if (find_solver(model, part->pruned, part->n_pruned, name, version) >= 0)
        return MODEL_PRUNED;
    return find_solver(model, part->solvers, part->n_solvers, name, version);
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
        float far = novelty_distance(part, logs, weights) / (NOVEL_DISTANCE * part->usual_distance);
        novelty = 1 - 1 / (1 + far * far);
        /* A single pick cannot hedge, and the trees already answer a strange query broadly. */
        likeness = part->untimed ? 1 - PICK_EVEN_WEIGHT : (1 - EVEN_WEIGHT) * (1 - novelty);
    }
    for (size_t row = 0, rows = part_rows(part); row < rows; row++)
        weights[row] *= likeness;
    for (size_t i = 0; i < part->n_even_rows; i++)
        weights[part->even_rows[i]] += (1 - likeness) * part->even_weights[i];
    return novelty;
}

static void add_to_sample(struct sample *sample, size_t row, float weight, struct guess guess)
{
    sample->rows[sample->count] = (uint32_t)row;
    sample->factors[sample->count] = guess.factor;
    sample->weights[sample->count++] = weight * guess.weight;
}

/* The heavier rows are worth several guesses; one does for the many light ones. */
static void draw_sample(const float *weights, size_t rows, size_t room, struct sample *sample)
{
    size_t weighted = 0;
    for (size_t row = 0; row < rows; row++)
        weighted += weights[row] > 0;
    sample->rows = g_new(uint32_t, GUESSES * weighted + 1);
    sample->factors = g_new(float, GUESSES *weighted + 1);
    sample->weights = g_new(float, GUESSES *weighted + room);
    for (size_t row = 0; row < rows; row++) {
        if (weights[row] * (float)weighted >= 1)
            for (size_t k = 0; k < GUESSES; k++)
                add_to_sample(sample, row, weights[row], guesses[k]);
        else if (weights[row] > 0)
            add_to_sample(sample, row, weights[row], one_guess);
    }
}

/* Fills in one solver's times on the sample. Returns the weight that it solves. */
static float copy_column(const Stored__Part *part, size_t column, const struct sample *sample,
                         float *times_s)
{
    float solved = 0, wrong = 0;
    for (size_t i = 0; i < sample->count; i++) {
        float time_s = part->times_s[sample->rows[i] * part->n_solvers + column];
        wrong += time_s < 0 ? sample->weights[i] : 0;
        solved += time_s >= 0 && isfinite(time_s) ? sample->weights[i] : 0;
        times_s[i] = time_s < 0 ? INFINITY : time_s * sample->factors[i];
    }
    if (wrong <= TOLERATED_WRONG_WEIGHT)
        return solved;
    for (size_t i = 0; i < sample->count; i++)
        times_s[i] = INFINITY;
    return 0;
}

static struct plan *single_pick(const struct plan_request *request, const float *weights)
{
    const Stored__Part *part = request->part;
    size_t pick = 0;
    float best = -INFINITY;
    for (size_t s = 0; s < request->solvers; s++) {
        int column = request->columns[s];
        float worth = column < 0 ? -WRONG_COST : 0;
        for (size_t row = 0, rows = part_rows(part); column >= 0 && row < rows; row++) {
            float time_s = part->times_s[row * part->n_solvers + (size_t)column];
            if (isfinite(time_s))
                worth += time_s < 0 ? -WRONG_COST * weights[row] : weights[row];
        }
        pick = worth > best ? s : pick;
        best = MAX(worth, best);
    }
    struct plan *plan = plan_new(1);
    plan_add(plan, 0, pick, request->limit_s);
    return plan;
}

/* Beside the rows come hedges: scenarios in which one solver alone succeeds, after a time anywhere
 * up to the limit. They buy every capable solver a slice, which is what saves a query that the
 * training data did not foresee. They weigh more with fewer rows and with a stranger query. */
struct plan *model_plan(const struct model *model, const struct plan_request *request)
{
    const Stored__Part *part = request->part;
    size_t hedges = request->solvers * HEDGES;
    g_autofree float *row_weights = g_new0(float, part_rows(part));
    float novelty = weigh_rows(model, request, row_weights);
    if (part->untimed)
        return single_pick(request, row_weights);
    float hedge_weight =
        HEDGE_WEIGHT + NOVEL_HEDGE_WEIGHT * novelty + HEDGE_INSTANCES / (float)part->instances;
    struct sample sample = {0};
    draw_sample(row_weights, part_rows(part), hedges, &sample);

    size_t count = sample.count + hedges;
    g_autofree float *times_s = g_new(float, count * request->solvers);
    for (size_t i = 0; i < count * request->solvers; i++)
        times_s[i] = INFINITY;
    for (size_t s = 0; s < request->solvers; s++) {
        float *column_s = times_s + s * count;
        int column = request->columns[s];
        float capable = column == MODEL_UNKNOWN ? 1 : 0.0F;
        if (column >= 0)
            capable = copy_column(part, (size_t)column, &sample, column_s);
        for (size_t k = 0; k < HEDGES; k++) {
            size_t at = sample.count + s * HEDGES + k;
            sample.weights[at] = hedge_weight * capable / (float)hedges;
            column_s[at] = (float)request->limit_s * hedge_parts[k];
        }
    }
    struct scenarios scenarios = {count, request->solvers, sample.weights, times_s};
    struct plan *plan = schedule_build(&scenarios, request->lanes, request->limit_s);
    g_free(sample.rows);
    g_free(sample.factors);
    g_free(sample.weights);
    return plan;
}
