#include "train/fit.h"

#include "model/forest.h"
#include "model/novelty.h"
#include "train/grow.h"
#include "train/prune.h"

#include <math.h>

enum {
    MAX_ROWS = 10000, /* of one part, so that a model's size does not grow with the log */
    EVEN_ROWS = 160,
    DISTANCE_SAMPLES = 200,
};

/* A part with more solvers is pruned to at most so many. A verifier takes long to start, so only a
 * few can share a plan. */
static const size_t most_solvers[KIND_COUNT] = {[KIND_SMT] = 32, [KIND_C] = 8};

#define LEAST_USUAL_DISTANCE 0.5F
#define TIME_FLOOR_S 0.1 /* keeps differences between tiny times from shaping the trees */

/* A part while it is being fitted. */
struct fitting {
    const struct dataset *dataset;
    const struct instance **rows;
    size_t row_count;
    Stored__Part *part;
    GRand *random;
};

static void sample_rows(struct fitting *f, const GPtrArray *instances)
{
    f->rows = g_memdup2(instances->pdata, instances->len * sizeof(void *));
    f->row_count = MIN(instances->len, MAX_ROWS);
    for (size_t i = 0; i < f->row_count; i++) {
        gint32 drawn = g_rand_int_range(f->random, (gint32)i, (gint32)instances->len);
        const struct instance *row = f->rows[drawn];
        f->rows[drawn] = f->rows[i];
        f->rows[i] = row;
    }
}

/* A censored or missing run counts as no verdict: a race shows only that its winner can win. */
static float stored_time(struct cell cell)
{
    if (cell.state == CELL_WRONG)
        return -1;
    return cell.state == CELL_SOLVED ? cell.time_s : INFINITY;
}

/* A verifier that is wrong at all has a blind spot, which the features may not show. */
static bool needs_pruning(const struct fitting *f)
{
    for (size_t row = 0; f->dataset->kind == KIND_C && row < f->row_count; row++)
        for (size_t s = 0; s < f->dataset->solvers->len; s++)
            if (f->rows[row]->cells[s].state == CELL_WRONG)
                return true;
    return !f->part->untimed && f->part->n_solvers > most_solvers[f->dataset->kind];
}

static void prune(struct fitting *f)
{
    Stored__Part *part = f->part;
    size_t count = part->n_solvers;
    g_autofree enum fate *fates = g_new(enum fate, count);
    prune_solvers(f->rows, f->row_count, part->solvers, count, most_solvers[f->dataset->kind],
                  fates);
    part->pruned = g_new(uint32_t, count);
    part->unsound = g_new(uint32_t, count);
    part->n_solvers = 0;
    for (size_t c = 0; c < count; c++) {
        if (fates[c] == FATE_KEPT)
            part->solvers[part->n_solvers++] = part->solvers[c];
        else if (fates[c] == FATE_UNSOUND)
            part->unsound[part->n_unsound++] = part->solvers[c];
        else
            part->pruned[part->n_pruned++] = part->solvers[c];
    }
}

static void store_times(struct fitting *f)
{
    Stored__Part *part = f->part;
    part->solvers = g_new0(uint32_t, f->dataset->solvers->len);
    for (uint32_t s = 0; s < f->dataset->solvers->len; s++) {
        size_t row = 0;
        while (row < f->row_count && f->rows[row]->cells[s].state == CELL_MISSING)
            row++;
        if (row < f->row_count)
            part->solvers[part->n_solvers++] = s;
    }
    for (size_t row = 0; row < f->row_count; row++)
        part->untimed |= f->rows[row]->untimed;
    if (needs_pruning(f))
        prune(f);
    part->times_s = g_new(float, f->row_count * part->n_solvers);
    for (size_t row = 0; row < f->row_count; row++) {
        part->limit_s = MAX(part->limit_s, f->rows[row]->limit_s);
        for (size_t c = 0; c < part->n_solvers; c++)
            part->times_s[part->n_times_s++] = stored_time(f->rows[row]->cells[part->solvers[c]]);
    }
}

static double par2_at(const struct fitting *f, size_t row, size_t column)
{
    return cell_par2(f->rows[row]->cells[f->part->solvers[column]], f->part->limit_s);
}

/* How much the choice of solver can matter for a row, from about 0 to 1. */
static double stake(const struct fitting *f, size_t row)
{
    double least = INFINITY, sum = 0;
    for (size_t c = 0; c < f->part->n_solvers; c++) {
        least = MIN(least, par2_at(f, row, c));
        sum += par2_at(f, row, c);
    }
    return 0.02 + (sum / (double)f->part->n_solvers - least) / (2 * f->part->limit_s);
}

/* A systematic sample in proportion to the stakes, weighted back. Most rows are easy for every
 * solver, and the few that decide a schedule must not be sampled away. */
static void summarise(struct fitting *f)
{
    Stored__Part *part = f->part;
    double total = 0;
    for (size_t row = 0; row < f->row_count; row++)
        total += stake(f, row);

    part->even_rows = g_new(uint32_t, EVEN_ROWS + 1);
    part->even_weights = g_new0(float, EVEN_ROWS + 1);
    double due = 0.5, sum = 0;
    for (size_t row = 0; row < f->row_count && part->n_even_rows <= EVEN_ROWS; row++) {
        double chance = f->row_count <= EVEN_ROWS ? 1 : fmin(stake(f, row) * EVEN_ROWS / total, 1);
        due += chance;
        if (due >= 1) {
            due--;
            sum += 1 / chance;
            part->even_rows[part->n_even_rows++] = (uint32_t)row;
            part->even_weights[part->n_even_weights++] = (float)(1 / chance);
        }
    }
    for (size_t i = 0; i < part->n_even_weights; i++)
        part->even_weights[i] /= (float)sum;
}

static void row_logs(const struct fitting *f, size_t row, float *logs)
{
    for (size_t i = 0; i < f->dataset->feature_count; i++)
        logs[i] = f->rows[row]->features[i] > 0 ? log1pf(f->rows[row]->features[i]) : 0;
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

static void grow(struct fitting *f)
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
            part->highs[i] = MAX(part->highs[i], logs[i]);
        }
        for (size_t c = 0; c < part->n_solvers; c++)
            targets[row * part->n_solvers + c] = (float)log(par2_at(f, row, c) + TIME_FLOOR_S);
        if (part->untimed)
            centre(targets + row * part->n_solvers, part->n_solvers);
    }
    struct samples samples = {f->row_count, features, part->n_solvers, inputs, targets};
    grow_forest(&samples, f->random, part);
}

static int by_value(const void *one, const void *other)
{
    float a = *(const float *)one, b = *(const float *)other;
    return (a > b) - (a < b);
}

/* Records where the rows lie, and how far nine in ten of them are from their nearest other. */
static void locate(struct fitting *f)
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
    qsort(distances, count, sizeof *distances, by_value);
    part->usual_distance = MAX(distances[count * 9 / 10], LEAST_USUAL_DISTANCE);
}

static Stored__Part *fit_part(const struct dataset *dataset, const GPtrArray *instances,
                              const char *logic, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct fitting f = {.dataset = dataset, .part = g_new(Stored__Part, 1), .random = random};
    stored__part__init(f.part);
    f.part->logic = g_strdup(logic);
    f.part->instances = instances->len;
    sample_rows(&f, instances);
    store_times(&f);
    summarise(&f);
    if (*logic) {
        grow(&f);
        locate(&f);
    }
    g_free(f.rows);
    return f.part;
}

Stored__Model *fit_schedule(const struct dataset *dataset, const GPtrArray *instances,
                            uint32_t seed, struct progress *progress)
{
    Stored__Model *model = g_new(Stored__Model, 1);
    stored__model__init(model);
    model->method = g_strdup(METHOD_SCHEDULE);
    model->kind = g_strdup(kind_name(dataset->kind));
    model->imported = dataset->imported;
    model->n_features = dataset->feature_count;
    model->features = g_strdupv((char **)dataset->feature_names);

    model->solvers = g_new(Stored__Solver *, dataset->solvers->len);
    for (size_t s = 0; s < dataset->solvers->len; s++) {
        struct dataset_solver known = g_array_index(dataset->solvers, struct dataset_solver, s);
        Stored__Solver *solver = model->solvers[model->n_solvers++] = g_new(Stored__Solver, 1);
        stored__solver__init(solver);
        solver->name = g_strdup(known.name);
        solver->version = g_strdup(known.version);
    }

    g_autoptr(GPtrArray) groups = instances_by_logic(instances);
    model->parts = g_new(Stored__Part *, groups->len + 1);
    model->parts[model->n_parts++] = fit_part(dataset, instances, "", seed);
    for (size_t i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        const struct instance *first = group->pdata[0];
        model->parts[model->n_parts++] = fit_part(dataset, group, first->logic, seed);
        progress_add(progress, group->len);
    }
    return model;
}
