/* Greedy, after Streeter and Golovin, "An Online Algorithm for Maximizing Submodular Functions"
 * (2008): again and again, take the slice that gains most per second. After each step, price giving
 * the rest of every lane to one solver, and keep the cheapest such plan. Then polish it.
 *
 * A slice is priced as if it started its solver afresh. Resuming can only do better, and the plan
 * stays good where a solver has had to be restarted. */
#include "schedule/builder.h"

#include "schedule/local_search.h"

#include <math.h>

enum { LENGTH_FACTOR = 3, MAX_LENGTHS = 12, MAX_STEPS = 30 };

#define NOBODY SIZE_MAX
#define SHORTEST_SLICE_S 0.04F

struct builder {
    const struct scenarios *scenarios;
    size_t lanes;
    float limit_s;

    float lengths_s[MAX_LENGTHS]; /* that a slice may have, rising */
    size_t length_count;
    uint8_t *needs; /* like times_s: the shortest length that suffices, or length_count */

    float *cost_s;   /* of each scenario under the slices so far */
    float *lane_s;   /* how much of each lane they fill */
    size_t *lane_of; /* each solver's, or NOBODY */
    struct slice steps[MAX_STEPS];
    size_t step_count;
};

static const float *times_of(const struct builder *b, size_t solver)
{
    return b->scenarios->times_s + solver * b->scenarios->count;
}

static void choose_lengths(struct builder *b)
{
    float length_s = MAX(SHORTEST_SLICE_S, b->limit_s / 20000);
    while (b->length_count < MAX_LENGTHS && length_s < b->limit_s) {
        b->lengths_s[b->length_count++] = length_s;
        length_s *= LENGTH_FACTOR;
    }
    size_t cells = b->scenarios->count * b->scenarios->solvers;
    const float *times_s = b->scenarios->times_s;
    b->needs = g_new0(uint8_t, cells + 1);
    for (size_t k = 0; k < b->length_count; k++) {
        uint8_t *restrict needs = b->needs;
        float bound_s = b->lengths_s[k];
        for (size_t i = 0; i < cells; i++)
            needs[i] = (uint8_t)(needs[i] + (times_s[i] > bound_s));
    }
}

static void apply(const struct builder *b, float *restrict cost_s, size_t solver, float start_s,
                  float length_s)
{
    const float *times_s = times_of(b, solver);
    for (size_t i = 0; i < b->scenarios->count; i++) {
        float done_s = times_s[i] <= length_s ? start_s + times_s[i] : INFINITY;
        cost_s[i] = done_s < cost_s[i] ? done_s : cost_s[i];
    }
}

/* The expected cost if `solver` also ran from `start_s` to the limit. */
static float price(const struct builder *b, const float *cost_s, size_t solver, float start_s)
{
    const float *times_s = times_of(b, solver);
    const float *weights = b->scenarios->weights;
    float limit_s = b->limit_s;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < b->scenarios->count; i++) {
        float done_s = start_s + times_s[i];
        done_s = done_s <= limit_s ? done_s : INFINITY;
        sum += weights[i] * (done_s < cost_s[i] ? done_s : cost_s[i]);
    }
    return sum;
}

static bool is_among(const size_t *solvers, size_t count, size_t solver)
{
    for (size_t i = 0; i < count; i++)
        if (solvers[i] == solver)
            return true;
    return false;
}

/* Picks the solver that ends each lane, and returns the expected cost of the whole plan. */
static float finish(const struct builder *b, size_t *finals, float *scratch_s)
{
    memcpy(scratch_s, b->cost_s, b->scenarios->count * sizeof *scratch_s);
    float least = INFINITY;
    for (size_t lane = 0; lane < b->lanes; lane++) {
        least = INFINITY;
        for (size_t s = 0; s < b->scenarios->solvers; s++) {
            bool available = b->lane_of[s] == NOBODY && !is_among(finals, lane, s);
            float cost = available || b->lane_of[s] == lane
                             ? price(b, scratch_s, s, b->lane_s[lane])
                             : INFINITY;
            if (cost < least) {
                least = cost;
                finals[lane] = s;
            }
        }
        apply(b, scratch_s, finals[lane], b->lane_s[lane], b->limit_s - b->lane_s[lane]);
    }
    return least;
}

/* Raises `best_rate` and sets `best` if a slice of `solver` at the end of `lane` gains faster. */
static void consider(const struct builder *b, size_t lane, size_t solver, float *best_rate,
                     struct slice *best)
{
    const float *times_s = times_of(b, solver);
    const uint8_t *needs = b->needs + solver * b->scenarios->count;
    float start_s = b->lane_s[lane];
    float gains[MAX_LENGTHS + 1] = {0};
    for (size_t i = 0; i < b->scenarios->count; i++) {
        float saved_s = b->cost_s[i] - start_s - times_s[i];
        if (saved_s > 0)
            gains[needs[i]] += b->scenarios->weights[i] * saved_s;
    }
    float gain = 0;
    for (size_t k = 0; k < b->length_count && start_s + b->lengths_s[k] < b->limit_s; k++) {
        gain += gains[k];
        if (gain / b->lengths_s[k] > *best_rate) {
            *best_rate = gain / b->lengths_s[k];
            *best = (struct slice){lane, solver, b->lengths_s[k]};
        }
    }
}

static bool take_step(struct builder *b)
{
    size_t lane = 0;
    for (size_t other = 1; other < b->lanes; other++)
        if (b->lane_s[other] <= b->lane_s[lane])
            lane = other;

    float rate = 0;
    struct slice step = {0};
    for (size_t s = 0; s < b->scenarios->solvers; s++)
        if (b->lane_of[s] == NOBODY || b->lane_of[s] == lane)
            consider(b, lane, s, &rate, &step);
    if (rate <= 0)
        return false;

    apply(b, b->cost_s, step.solver, b->lane_s[lane], (float)step.limit_s);
    b->lane_s[lane] += (float)step.limit_s;
    b->lane_of[step.solver] = lane;
    b->steps[b->step_count++] = step;
    return true;
}

static struct plan *make_plan(const struct builder *b, size_t steps, const size_t *finals,
                              double limit_s)
{
    struct plan *plan = plan_new(b->lanes);
    for (size_t lane = 0; lane < b->lanes; lane++) {
        double left_s = limit_s;
        for (const struct slice *step = b->steps; step < b->steps + steps; step++) {
            if (step->lane == lane) {
                plan_add(plan, lane, step->solver, step->limit_s);
                left_s -= step->limit_s;
            }
        }
        plan_add(plan, lane, finals[lane], MAX(left_s, limit_s * 1e-6));
    }
    return plan;
}

struct plan *schedule_build(const struct scenarios *scenarios, size_t lanes, double limit_s)
{
    lanes = MIN(lanes, scenarios->solvers);
    g_autofree float *cost_s = g_new(float, scenarios->count + 1);
    g_autofree float *scratch_s = g_new(float, scenarios->count + 1);
    g_autofree float *lane_s = g_new0(float, lanes);
    g_autofree size_t *lane_of = g_new(size_t, scenarios->solvers);
    g_autofree size_t *finals = g_new0(size_t, lanes);
    struct builder b = {
        scenarios, lanes, (float)limit_s, .cost_s = cost_s, .lane_s = lane_s, .lane_of = lane_of};
    for (size_t i = 0; i < scenarios->count; i++)
        cost_s[i] = 2 * b.limit_s;
    for (size_t s = 0; s < scenarios->solvers; s++)
        lane_of[s] = NOBODY;
    choose_lengths(&b);

    /* The best solvers to race keep a lane each, so that short slices cannot put two on one. */
    float least = finish(&b, finals, scratch_s);
    for (size_t lane = 0; lane < lanes; lane++)
        lane_of[finals[lane]] = lane;
    g_autofree size_t *best_finals = g_memdup2(finals, lanes * sizeof *finals);
    size_t best_steps = 0;

    while (b.step_count < MAX_STEPS && take_step(&b)) {
        float cost = finish(&b, finals, scratch_s);
        if (cost < least) {
            least = cost;
            best_steps = b.step_count;
            memcpy(best_finals, finals, lanes * sizeof *finals);
        }
    }
    g_free(b.needs);
    struct plan *plan = make_plan(&b, best_steps, best_finals, limit_s);
    plan_local_search(plan, scenarios, limit_s);
    return plan;
}
