#include "selector/similar.h"

#include "schedule/builder.h"
#include "schedule/dataset.h"
#include "schedule/lane_cutoff.h"
#include "selector/forest.h"
#include "selector/novelty.h"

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

/* A plan is built from a shortlist of solvers, since each makes it dearer. A long limit has room
 * for more of them, and is worth a dearer plan. */
enum { SHORTEST_LIST = 12, LONGEST_LIST = 32, LISTED_PER_LANE = 2, SECONDS_PER_LISTED = 10 };

enum { GUESSES = G_N_ELEMENTS(guesses), HEDGES = G_N_ELEMENTS(hedge_parts) };

/* The rows that a plan is made from, each perhaps several times. */
struct sample {
    size_t count;
    uint32_t *rows;
    float *factors;
    float *weights;
};

static void favour_recent(const Stored__Part *part, float *weights)
{
    float sum = 0;
    for (size_t row = 0; row < part->n_row_weights; row++)
        sum += weights[row] *= part->row_weights[row];
    for (size_t row = 0; sum > 0 && row < part->n_row_weights; row++)
        weights[row] /= sum;
}

float similar_weigh(const Stored__Part *part, const float *logs, float *weights)
{
    float novelty = 1;
    float likeness = 0;
    memset(weights, 0, part_rows(part) * sizeof *weights);
    if (logs && part->n_roots) {
        forest_weigh(part, logs, weights);
        favour_recent(part, weights);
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
static void draw_sample(const float *weights, size_t rows, struct sample *sample)
{
    size_t weighted = 0;
    for (size_t row = 0; row < rows; row++)
        weighted += weights[row] > 0;
    sample->rows = g_new(uint32_t, GUESSES * weighted + 1);
    sample->factors = g_new(float, GUESSES *weighted + 1);
    sample->weights = g_new(float, GUESSES *weighted + 1);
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

/* Fills in a solver's times on all samples. Returns the weight that it solves, or 1 if no selector
 * knows it. */
static float copy_columns(const struct precedents *precedents, const struct sample *samples,
                          size_t count, size_t solver, float *times_s)
{
    float capable = 0;
    bool is_known = false;
    for (size_t i = 0; i < count; i++) {
        int column = precedents[i].request->columns[solver];
        is_known |= column != SELECTOR_UNKNOWN;
        if (column >= 0)
            capable += precedents[i].share * copy_column(precedents[i].request->part,
                                                         (size_t)column, &samples[i], times_s);
        times_s += samples[i].count;
    }
    return is_known ? capable : 1;
}

/* The rows of all the precedents as scenarios, and the weight of each solver's hedges. */
struct grounds {
    size_t rows;
    float *weights, *times_s, *hedge_weights;
};

/* Beside the rows come hedges: scenarios in which one solver alone succeeds, after a time anywhere
 * up to the limit. They buy every capable solver a slice, which is what saves a query that the
 * training data did not foresee. They weigh more with fewer rows and with a stranger query. */
static struct grounds gather(const struct precedents *precedents, size_t count, const float *favour)
{
    size_t solvers = precedents->request->solvers, rows = 0;
    g_autofree struct sample *samples = g_new0(struct sample, count);
    float hedge_weight = HEDGE_WEIGHT;
    for (size_t i = 0; i < count; i++) {
        const Stored__Part *part = precedents[i].request->part;
        hedge_weight += precedents[i].share * (NOVEL_HEDGE_WEIGHT * precedents[i].novelty +
                                               HEDGE_INSTANCES / (float)part->instances);
        draw_sample(precedents[i].row_weights, part_rows(part), &samples[i]);
        rows += samples[i].count;
    }
    struct grounds all = {rows, g_new(float, rows + 1), g_new(float, rows *solvers + 1),
                          g_new(float, solvers)};
    for (size_t i = 0; i < rows * solvers; i++)
        all.times_s[i] = INFINITY;
    for (size_t s = 0; s < solvers; s++) {
        float capable = copy_columns(precedents, samples, count, s, all.times_s + s * rows);
        bool is_favoured = favour && (capable > 0 || precedents->is_sparse);
        all.hedge_weights[s] =
            hedge_weight * capable / (float)solvers + (is_favoured ? favour[s] : 0);
    }
    for (size_t i = 0, at = 0; i < count; i++) {
        for (size_t k = 0; k < samples[i].count; k++)
            all.weights[at++] = precedents[i].share * samples[i].weights[k];
        g_free(samples[i].rows);
        g_free(samples[i].factors);
        g_free(samples[i].weights);
    }
    return all;
}

static struct plan *plan_among(const struct grounds *all, const size_t *solvers, size_t count,
                               const struct plan_request *request)
{
    size_t length = all->rows + count * HEDGES;
    g_autofree float *weights = g_new(float, length), *times_s = g_new(float, length *count);
    memcpy(weights, all->weights, all->rows * sizeof *weights);
    for (size_t s = 0; s < count; s++) {
        float *hedges_s = mempcpy(times_s + s * length, all->times_s + solvers[s] * all->rows,
                                  all->rows * sizeof *times_s);
        for (size_t k = 0; k < count * HEDGES; k++)
            hedges_s[k] = INFINITY;
        for (size_t k = 0; k < HEDGES; k++) {
            weights[all->rows + s * HEDGES + k] = all->hedge_weights[solvers[s]] / HEDGES;
            hedges_s[s * HEDGES + k] = (float)request->limit_s * hedge_parts[k];
        }
    }
    struct scenarios scenarios = {length, count, weights, times_s};
    struct plan *plan = schedule_build(&scenarios, request->lanes, request->limit_s);
    plan_cut_lanes(plan, &scenarios, request->limit_s);
    for (size_t i = 0; i < plan->slices->len; i++) {
        struct slice *slice = &g_array_index(plan->slices, struct slice, i);
        slice->solver = solvers[slice->solver];
    }
    return plan;
}

struct plan *similar_schedule(const struct precedents *precedents, size_t count,
                              const float *favour)
{
    const struct plan_request *request = precedents->request;
    struct grounds all = gather(precedents, count, favour);
    size_t room = (size_t)CLAMP(request->limit_s / SECONDS_PER_LISTED, SHORTEST_LIST, LONGEST_LIST);
    size_t wanted = MIN(request->solvers, MAX(room, LISTED_PER_LANE * request->lanes));
    g_autofree size_t *solvers = g_new0(size_t, wanted);
    scenarios_shortlist(&(struct scenarios){all.rows, request->solvers, all.weights, all.times_s},
                        all.hedge_weights, request->lanes, (float)request->limit_s, solvers,
                        wanted);
    struct plan *plan = plan_among(&all, solvers, wanted, request);
    g_free(all.weights);
    g_free(all.times_s);
    g_free(all.hedge_weights);
    return plan;
}
