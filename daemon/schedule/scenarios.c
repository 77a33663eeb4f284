#include "schedule/scenarios.h"

#include "base/vectorised.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

/* The compiler vectorises these loops only if they read no struct. */

VECTORISED void scenarios_leave_unsolved(const struct scenarios *scenarios, float limit_s,
                                         float *cost_s)
{
    size_t count = scenarios->count;
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        cost_s[k] = 2 * limit_s;
}

static inline float cost_with(float cost_s, float time_s, float waited_s, float until_s)
{
    float done_s = time_s <= until_s ? waited_s + time_s : INFINITY;
    return done_s < cost_s ? done_s : cost_s;
}

VECTORISED void scenarios_apply(const struct scenarios *scenarios, struct stint stint,
                                float *cost_s)
{
    size_t count = scenarios->count;
    const float *times_s = scenarios->times_s + stint.solver * count;
    float waited_s = stint.waited_s, until_s = stint.until_s;
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        cost_s[k] = cost_with(cost_s[k], times_s[k], waited_s, until_s);
}

VECTORISED float scenarios_cost(const struct scenarios *scenarios, const float *cost_s)
{
    size_t count = scenarios->count;
    const float *weights = scenarios->weights;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < count; k++)
        sum += weights[k] * cost_s[k];
    return sum;
}

VECTORISED float scenarios_gain(const struct scenarios *scenarios, struct stint stint,
                                const float *cost_s)
{
    size_t count = scenarios->count;
    const float *times_s = scenarios->times_s + stint.solver * count, *weights = scenarios->weights;
    float waited_s = stint.waited_s, until_s = stint.until_s, sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < count; k++)
        sum += weights[k] * (cost_s[k] - cost_with(cost_s[k], times_s[k], waited_s, until_s));
    return sum;
}

/* A solver's gain can only fall as others are taken, so most need not be priced again. */
void scenarios_shortlist(const struct scenarios *scenarios, const float *own_weights, size_t lanes,
                         float limit_s, size_t *solvers, size_t wanted)
{
    g_autofree float *cost_s = g_new(float, scenarios->count + 1);
    g_autofree float *gains = g_new(float, scenarios->solvers);
    g_autofree bool *is_taken = g_new0(bool, scenarios->solvers);
    scenarios_leave_unsolved(scenarios, limit_s, cost_s);
    for (size_t taken = 0; taken < wanted; taken++) {
        struct stint best = {.until_s = taken < lanes ? limit_s : limit_s / 2};
        float most = -1;
        for (size_t s = 0; s < scenarios->solvers; s++) {
            if (is_taken[s] || (taken && gains[s] <= most))
                continue;
            gains[s] = own_weights[s] * 2 * limit_s +
                       scenarios_gain(scenarios, (struct stint){s, 0, best.until_s}, cost_s);
            best.solver = gains[s] > most ? s : best.solver;
            most = MAX(gains[s], most);
        }
        is_taken[best.solver] = true;
        scenarios_apply(scenarios, best, cost_s);
    }
    for (size_t s = 0; s < scenarios->solvers; s++)
        if (is_taken[s])
            *solvers++ = s;
}
