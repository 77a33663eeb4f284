#include "schedule/local_search.h"

#include <math.h>

enum { MAX_TAIL = 24, MAX_ROUNDS = 3 };

#define HEAD_PART 0.05 /* of the limit: the slices within it stay as they are */

/* The slices of all lanes that start after the first part of the time. Each lane's are together,
 * and its last takes what the others leave. */
struct tail {
    size_t count;
    struct slice slices[MAX_TAIL];
};

/* The scenarios that the slices before the tail leave open. */
struct search {
    size_t count, solvers;
    float *weights, *times_s, *cost_s;
    float limit_s;
    const float *starts_s; /* of each lane's tail */
    const size_t *lane_of; /* of solvers with a slice before the tail, or SIZE_MAX */
    struct tail best;
    float least;
};

static bool ends_lane(const struct tail *tail, size_t i)
{
    return i + 1 == tail->count || tail->slices[i + 1].lane != tail->slices[i].lane;
}

/* Also sets the length of each lane's last slice. Infinite if a lane is overfull. */
static float price(const struct search *search, struct tail *tail)
{
    float *restrict cost_s = search->cost_s;
    for (size_t k = 0; k < search->count; k++)
        cost_s[k] = 2 * search->limit_s;
    float start_s = 0;
    for (size_t i = 0; i < tail->count; i++) {
        struct slice *slice = &tail->slices[i];
        if (i == 0 || ends_lane(tail, i - 1))
            start_s = search->starts_s[slice->lane];
        if (ends_lane(tail, i))
            slice->limit_s = search->limit_s - start_s;
        if (slice->limit_s < search->limit_s * 1e-3F)
            return INFINITY;
        const float *times_s = search->times_s + slice->solver * search->count;
        float length_s = (float)slice->limit_s;
        for (size_t k = 0; k < search->count; k++) {
            float done_s = times_s[k] <= length_s ? start_s + times_s[k] : INFINITY;
            cost_s[k] = done_s < cost_s[k] ? done_s : cost_s[k];
        }
        start_s += length_s;
    }
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < search->count; k++)
        sum += search->weights[k] * cost_s[k];
    return sum;
}

static void try_tail(struct search *search, struct tail *tail)
{
    float cost = price(search, tail);
    if (cost < search->least * 0.9999F) {
        search->least = cost;
        search->best = *tail;
    }
}

static bool may_join(const struct search *search, size_t solver, size_t lane)
{
    for (size_t i = 0; i < search->best.count; i++)
        if (search->best.slices[i].solver == solver && search->best.slices[i].lane != lane)
            return false;
    return search->lane_of[solver] == SIZE_MAX || search->lane_of[solver] == lane;
}

static void try_changes(struct search *search, size_t i)
{
    static const float factors[] = {1 / 2.25F, 1 / 1.5F, 1.5F, 2.25F};
    struct tail now = search->best;
    for (size_t s = 0; s < search->solvers; s++) {
        struct tail tail = now;
        tail.slices[i].solver = s;
        if (s != now.slices[i].solver && may_join(search, s, now.slices[i].lane))
            try_tail(search, &tail);
    }
    if (ends_lane(&now, i))
        return;
    for (size_t k = 0; k < G_N_ELEMENTS(factors); k++) {
        struct tail tail = now;
        tail.slices[i].limit_s *= factors[k];
        try_tail(search, &tail);
    }
    struct tail tail = now;
    tail.slices[i] = now.slices[i + 1];
    tail.slices[i + 1] = now.slices[i];
    try_tail(search, &tail);

    tail = now;
    memmove(&tail.slices[i], &now.slices[i + 1], (--tail.count - i) * sizeof *tail.slices);
    try_tail(search, &tail);
}

/* Before the lane's last slice, which is at `i`. */
static void try_insertions(struct search *search, size_t i)
{
    static const float parts[] = {1 / 27.0F, 1 / 9.0F, 1 / 3.0F};
    struct tail tail = search->best;
    if (tail.count == MAX_TAIL)
        return;
    memmove(&tail.slices[i + 1], &tail.slices[i], (tail.count++ - i) * sizeof *tail.slices);
    for (size_t s = 0; s < search->solvers; s++) {
        for (size_t k = 0; k < G_N_ELEMENTS(parts) && may_join(search, s, tail.slices[i].lane);
             k++) {
            tail.slices[i].solver = s;
            tail.slices[i].limit_s = search->limit_s * parts[k];
            try_tail(search, &tail);
        }
    }
}

static void improve(struct search *search)
{
    search->least = price(search, &search->best);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        float before = search->least;
        for (size_t i = search->best.count; i-- > 0;) {
            bool last = ends_lane(&search->best, i);
            try_changes(search, i);
            if (last)
                try_insertions(search, i);
        }
        if (search->least == before)
            break;
    }
}

static bool is_open(const struct plan *head, const struct scenarios *scenarios, size_t k)
{
    for (size_t i = 0; i < head->slices->len; i++) {
        const struct slice *slice = &g_array_index(head->slices, struct slice, i);
        if (scenarios->times_s[slice->solver * scenarios->count + k] <= slice->limit_s)
            return false;
    }
    for (size_t s = 0; s < scenarios->solvers; s++)
        if (isfinite(scenarios->times_s[s * scenarios->count + k]))
            return true;
    return false;
}

static void keep_open(struct search *search, const struct plan *head, const struct scenarios *all)
{
    g_autofree size_t *open = g_new(size_t, all->count + 1);
    for (size_t k = 0; k < all->count; k++)
        if (is_open(head, all, k))
            open[search->count++] = k;
    search->weights = g_new(float, search->count *(all->solvers + 2) + 1);
    search->cost_s = search->weights + search->count;
    search->times_s = search->cost_s + search->count;
    for (size_t k = 0; k < search->count; k++) {
        search->weights[k] = all->weights[open[k]];
        for (size_t s = 0; s < all->solvers; s++)
            search->times_s[s * search->count + k] = all->times_s[s * all->count + open[k]];
    }
}

void plan_local_search(struct plan *plan, const struct scenarios *scenarios, double limit_s)
{
    g_autofree float *starts_s = g_new0(float, plan->lanes);
    g_autofree size_t *lane_of = g_new(size_t, scenarios->solvers);
    for (size_t s = 0; s < scenarios->solvers; s++)
        lane_of[s] = SIZE_MAX;
    struct search search = {.solvers = scenarios->solvers,
                            .limit_s = (float)limit_s,
                            .starts_s = starts_s,
                            .lane_of = lane_of};

    g_autoptr(plan_t) head = plan_new(plan->lanes);
    for (size_t i = 0; i < plan->slices->len; i++) {
        struct slice slice = g_array_index(plan->slices, struct slice, i);
        bool in_tail =
            search.best.count && search.best.slices[search.best.count - 1].lane == slice.lane;
        if (!in_tail && starts_s[slice.lane] + slice.limit_s <= HEAD_PART * limit_s) {
            g_array_append_val(head->slices, slice);
            starts_s[slice.lane] += (float)slice.limit_s;
            lane_of[slice.solver] = slice.lane;
        } else if (search.best.count == MAX_TAIL) {
            return;
        } else {
            search.best.slices[search.best.count++] = slice;
        }
    }
    keep_open(&search, head, scenarios);
    improve(&search);
    g_free(search.weights);

    g_array_set_size(plan->slices, 0);
    for (size_t lane = 0; lane < plan->lanes; lane++) {
        for (size_t i = 0; i < head->slices->len + search.best.count; i++) {
            struct slice slice = i < head->slices->len
                                     ? g_array_index(head->slices, struct slice, i)
                                     : search.best.slices[i - head->slices->len];
            if (slice.lane == lane)
                plan_add(plan, lane, slice.solver, slice.limit_s);
        }
    }
}
