/* Greedy, after Streeter and Golovin, "An Online Algorithm for Maximizing Submodular Functions"
 * (2008): again and again, take the slice that gains most per second. After each step, price giving
 * the rest of every lane to one solver, and keep the cheapest such plan. Then polish it.
 *
 * A slice is priced as if it started its solver afresh. Resuming can only do better, and that
 * margin keeps the plan good on queries that are a little harder than its scenarios. */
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

    float *cost_s;   /* of each scenario under the slices so far */
    float *lane_s;   /* how much of each lane they fill */
    size_t *lane_of; /* each solver's, or NOBODY */
    struct slice steps[MAX_STEPS];
    size_t step_count;
};

static void choose_lengths(struct builder *b)
{
    float length_s = MAX(SHORTEST_SLICE_S, b->limit_s / 20000);
    while (b->length_count < MAX_LENGTHS && length_s < b->limit_s) {
        b->lengths_s[b->length_count++] = length_s;
        length_s *= LENGTH_FACTOR;
    }
}

/* Of a slice at the end of the lane. */
static struct stint stint_of(const struct builder *b, size_t lane, size_t solver, float length_s)
{
    return (struct stint){solver, b->lane_s[lane], length_s};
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
    for (size_t lane = 0; lane < b->lanes; lane++) {
        float left_s = b->limit_s - b->lane_s[lane], most = -1;
        for (size_t s = 0; s < b->scenarios->solvers; s++) {
            if (b->lane_of[s] != lane && (b->lane_of[s] != NOBODY || is_among(finals, lane, s)))
                continue;
            float gain = scenarios_gain(b->scenarios, stint_of(b, lane, s, left_s), scratch_s);
            finals[lane] = gain > most ? s : finals[lane];
            most = MAX(gain, most);
        }
        scenarios_apply(b->scenarios, stint_of(b, lane, finals[lane], left_s), scratch_s);
    }
    return scenarios_cost(b->scenarios, scratch_s);
}

/* Raises `best_rate` and sets `best` if a slice of `solver` at the end of `lane` gains faster. */
static void consider(const struct builder *b, size_t lane, size_t solver, float *best_rate,
                     struct slice *best)
{
    for (size_t k = 0; k < b->length_count && b->lane_s[lane] + b->lengths_s[k] < b->limit_s; k++) {
        float length_s = b->lengths_s[k];
        struct stint stint = stint_of(b, lane, solver, length_s);
        float rate = scenarios_gain(b->scenarios, stint, b->cost_s) / length_s;
        if (rate > *best_rate) {
            *best_rate = rate;
            *best = (struct slice){lane, solver, length_s};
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

    scenarios_apply(b->scenarios, stint_of(b, lane, step.solver, (float)step.limit_s), b->cost_s);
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
    scenarios_leave_unsolved(scenarios, b.limit_s, cost_s);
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
    struct plan *plan = make_plan(&b, best_steps, best_finals, limit_s);
    plan_local_search(plan, scenarios, limit_s);
    return plan;
}
