#include "schedule/lane_cutoff.h"

#include <math.h>

#define CPU_PRICE 0.03F /* what a second of a further core must save, in seconds of PAR-2 */
#define SHORTEST_LANE_S 0.1

static const float lane_parts[] = {0.75F, 0.5F, 0.35F, 0.25F, 0.125F, 0.0625F}; /* of the limit */

/* Each scenario's PAR-2 under that lane alone. */
static void time_lane(const struct plan *plan, size_t lane, const struct scenarios *scenarios,
                      float limit_s, float *done_s)
{
    g_autofree float *had_s = g_new0(float, scenarios->solvers);
    scenarios_leave_unsolved(scenarios, limit_s, done_s);
    float now_s = 0;
    for (size_t i = 0; i < plan->slices->len; i++) {
        struct slice slice = g_array_index(plan->slices, struct slice, i);
        if (slice.lane != lane)
            continue;
        float waited_s = now_s - had_s[slice.solver];
        had_s[slice.solver] += (float)slice.limit_s;
        scenarios_apply(scenarios, (struct stint){slice.solver, waited_s, had_s[slice.solver]},
                        done_s);
        now_s += (float)slice.limit_s;
    }
}

/* Of a lane that ends at `end_s`, beside others that decide at `others_s`. */
static float price(const struct scenarios *scenarios, const float *own_s, const float *others_s,
                   float end_s)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < scenarios->count; k++) {
        float done_s = own_s[k] <= end_s ? MIN(own_s[k], others_s[k]) : others_s[k];
        sum += scenarios->weights[k] * (done_s + CPU_PRICE * MIN(done_s, end_s));
    }
    return sum;
}

static float best_end_s(const struct scenarios *scenarios, const float *own_s,
                        const float *others_s, float limit_s)
{
    float best_s = INFINITY, least = price(scenarios, own_s, others_s, limit_s);
    for (size_t i = 0; i < G_N_ELEMENTS(lane_parts); i++) {
        float end_s = lane_parts[i] * limit_s;
        float cost = end_s < SHORTEST_LANE_S ? INFINITY : price(scenarios, own_s, others_s, end_s);
        best_s = cost < least ? end_s : best_s;
        least = MIN(cost, least);
    }
    return best_s;
}

static void copy_lane(const GArray *slices, size_t from, struct plan *plan, size_t lane,
                      double left_s)
{
    for (size_t i = 0; i < slices->len && left_s > 0; i++) {
        struct slice slice = g_array_index(slices, struct slice, i);
        if (slice.lane == from) {
            plan_add(plan, lane, slice.solver, MIN(slice.limit_s, left_s));
            left_s -= slice.limit_s;
        }
    }
}

/* The lanes are taken best first, and each is priced beside those before it. */
void plan_cut_lanes(struct plan *plan, const struct scenarios *scenarios, double limit_s)
{
    if (plan->lanes == 1)
        return;
    size_t count = scenarios->count;
    g_autofree float *times_s = g_new(float, (plan->lanes + 1) * count + 1);
    g_autofree bool *taken = g_new0(bool, plan->lanes);
    float *done_s = times_s + plan->lanes * count;
    for (size_t lane = 0; lane <= plan->lanes; lane++) /* the last has no slices */
        time_lane(plan, lane, scenarios, (float)limit_s, times_s + lane * count);

    g_autoptr(GArray) slices = g_array_copy(plan->slices);
    g_array_set_size(plan->slices, 0);
    plan->whole_s = limit_s;
    for (size_t lane = 0; lane < plan->lanes; lane++) {
        size_t best = SIZE_MAX;
        float least = 0;
        for (size_t other = 0; other < plan->lanes; other++) {
            if (taken[other])
                continue;
            float cost = price(scenarios, times_s + other * count, done_s, (float)limit_s);
            if (best == SIZE_MAX || cost < least) {
                best = other;
                least = cost;
            }
        }
        taken[best] = true;
        const float *own_s = times_s + best * count;
        float end_s = lane ? best_end_s(scenarios, own_s, done_s, (float)limit_s) : INFINITY;
        copy_lane(slices, best, plan, lane, end_s);
        for (size_t k = 0; k < count; k++)
            done_s[k] = own_s[k] <= end_s ? MIN(own_s[k], done_s[k]) : done_s[k];
    }
}
