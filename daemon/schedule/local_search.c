#include "schedule/local_search.h"

#include <math.h>

enum { MAX_TAIL = 24, MAX_ROUNDS = 3 };

#define VACANT SIZE_MAX /* in place of a slice's solver */
#define HEAD_PART 0.05  /* of the limit: the slices within it stay as they are */

/* The slices of all lanes that start after the first part of the time. Each lane's are together,
 * and its last takes what the others leave. */
struct tail {
    size_t count;
    struct slice slices[MAX_TAIL];
    float starts_s[MAX_TAIL];
};

struct search {
    struct scenarios open; /* those that the slices before the tail leave */
    /* Each scenario's cost under the slices that a change leaves as they are, and after it. */
    float *kept_s, *cost_s;
    size_t changed_lane, first_changed;
    float limit_s;
    const float *starts_s; /* of each lane's tail */
    const size_t *lane_of; /* of solvers with a slice before the tail, or SIZE_MAX */
    const float *head_s;   /* each solver's longest slice before the tail */
    struct tail best;
    float least;
};

static bool ends_lane(const struct tail *tail, size_t i)
{
    return i + 1 == tail->count || tail->slices[i + 1].lane != tail->slices[i].lane;
}

/* Sets the length of each lane's last slice, and when each slice starts. Returns false if a lane is
 * overfull. */
static bool lay_out(const struct search *search, struct tail *tail)
{
    float start_s = 0;
    for (size_t i = 0; i < tail->count; i++) {
        struct slice *slice = &tail->slices[i];
        if (i == 0 || ends_lane(tail, i - 1))
            start_s = search->starts_s[slice->lane];
        if (ends_lane(tail, i))
            slice->limit_s = search->limit_s - start_s;
        if (slice->limit_s < search->limit_s * 1e-3F)
            return false;
        tail->starts_s[i] = start_s;
        start_s += (float)slice->limit_s;
    }
    return true;
}

static struct stint stint_of(const struct tail *tail, size_t i)
{
    return (struct stint){tail->slices[i].solver, tail->starts_s[i],
                          (float)tail->slices[i].limit_s};
}

static bool is_kept(const struct search *search, const struct tail *tail, size_t i)
{
    return tail->slices[i].lane != search->changed_lane || i < search->first_changed;
}

/* Until the next call, tails differ from the best only from that slice to the end of its lane. */
static void begin_changes(struct search *search, size_t first)
{
    search->changed_lane = search->best.slices[first].lane;
    search->first_changed = first;
    scenarios_leave_unsolved(&search->open, search->limit_s, search->kept_s);
    for (size_t i = 0; i < search->best.count; i++)
        if (is_kept(search, &search->best, i))
            scenarios_apply(&search->open, stint_of(&search->best, i), search->kept_s);
}

/* Leaves each scenario's cost in `cost_s`. Infinite if a lane is overfull. */
static float price(const struct search *search, struct tail *tail)
{
    if (!lay_out(search, tail))
        return INFINITY;
    memcpy(search->cost_s, search->kept_s, search->open.count * sizeof *search->cost_s);
    for (size_t i = 0; i < tail->count; i++)
        if (!is_kept(search, tail, i) && tail->slices[i].solver != VACANT)
            scenarios_apply(&search->open, stint_of(tail, i), search->cost_s);
    return scenarios_cost(&search->open, search->cost_s);
}

static void offer(struct search *search, const struct tail *tail, float cost)
{
    if (cost < search->least * 0.9999F) {
        search->least = cost;
        search->best = *tail;
    }
}

static void try_tail(struct search *search, struct tail *tail)
{
    offer(search, tail, price(search, tail));
}

static bool may_join(const struct search *search, size_t solver, size_t lane)
{
    for (size_t i = 0; i < search->best.count; i++)
        if (search->best.slices[i].solver == solver && search->best.slices[i].lane != lane)
            return false;
    return search->lane_of[solver] == SIZE_MAX || search->lane_of[solver] == lane;
}

/* Tries each solver in slice `i`. The other slices are priced only once. */
static void try_solvers(struct search *search, struct tail tail, size_t i)
{
    tail.slices[i].solver = VACANT;
    float vacant = price(search, &tail);
    for (size_t s = 0; isfinite(vacant) && s < search->open.solvers; s++) {
        tail.slices[i].solver = s;
        if (may_join(search, s, tail.slices[i].lane))
            offer(search, &tail,
                  vacant - scenarios_gain(&search->open, stint_of(&tail, i), search->cost_s));
    }
}

static void try_changes(struct search *search, size_t i)
{
    static const float factors[] = {1 / 2.25F, 1 / 1.5F, 1.5F, 2.25F};
    struct tail now = search->best;
    try_solvers(search, now, i);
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
    for (size_t k = 0; k < G_N_ELEMENTS(parts); k++) {
        tail.slices[i].limit_s = search->limit_s * parts[k];
        try_solvers(search, tail, i);
    }
}

static void improve(struct search *search)
{
    if (!search->best.count || !lay_out(search, &search->best))
        return;
    begin_changes(search, 0);
    search->least = price(search, &search->best);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        float before = search->least;
        for (size_t i = search->best.count; i-- > 0;) {
            bool last = ends_lane(&search->best, i);
            begin_changes(search, i);
            try_changes(search, i);
            if (last)
                try_insertions(search, i);
        }
        if (search->least == before)
            break;
    }
}

static bool is_open(const float *head_s, const struct scenarios *scenarios, size_t k)
{
    for (size_t s = 0; s < scenarios->solvers; s++)
        if (head_s[s] > 0 && scenarios->times_s[s * scenarios->count + k] <= head_s[s])
            return false;
    for (size_t s = 0; s < scenarios->solvers; s++)
        if (isfinite(scenarios->times_s[s * scenarios->count + k]))
            return true;
    return false;
}

/* Returns the memory that the search points into. */
static float *keep_open(struct search *search, const struct scenarios *all)
{
    g_autofree size_t *open = g_new(size_t, all->count + 1);
    size_t count = 0;
    for (size_t k = 0; k < all->count; k++)
        if (is_open(search->head_s, all, k))
            open[count++] = k;
    float *weights = g_new(float, count *(all->solvers + 3) + 1), *times_s = weights + 3 * count;
    for (size_t k = 0; k < count; k++) {
        weights[k] = all->weights[open[k]];
        for (size_t s = 0; s < all->solvers; s++)
            times_s[s * count + k] = all->times_s[s * all->count + open[k]];
    }
    search->open = (struct scenarios){count, all->solvers, weights, times_s};
    search->cost_s = weights + count;
    search->kept_s = weights + 2 * count;
    return weights;
}

void plan_local_search(struct plan *plan, const struct scenarios *scenarios, double limit_s)
{
    g_autofree float *starts_s = g_new0(float, plan->lanes);
    g_autofree size_t *lane_of = g_new(size_t, scenarios->solvers);
    for (size_t s = 0; s < scenarios->solvers; s++)
        lane_of[s] = SIZE_MAX;
    g_autofree float *head_s = g_new0(float, scenarios->solvers);
    struct search search = {
        .limit_s = (float)limit_s, .starts_s = starts_s, .lane_of = lane_of, .head_s = head_s};

    g_autoptr(plan_t) head = plan_new(plan->lanes);
    for (size_t i = 0; i < plan->slices->len; i++) {
        struct slice slice = g_array_index(plan->slices, struct slice, i);
        bool in_tail =
            search.best.count && search.best.slices[search.best.count - 1].lane == slice.lane;
        if (!in_tail && starts_s[slice.lane] + slice.limit_s <= HEAD_PART * limit_s) {
            g_array_append_val(head->slices, slice);
            starts_s[slice.lane] += (float)slice.limit_s;
            head_s[slice.solver] = MAX(head_s[slice.solver], (float)slice.limit_s);
            lane_of[slice.solver] = slice.lane;
        } else if (search.best.count == MAX_TAIL) {
            return;
        } else {
            search.best.slices[search.best.count++] = slice;
        }
    }
    float *memory = keep_open(&search, scenarios);
    improve(&search);
    g_free(memory);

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
