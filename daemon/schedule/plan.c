#include "schedule/plan.h"

#include <math.h>

/* Time enough for a solver to start and to answer a trivial query. */
#define FIRST_TURN_S 0.1
#define SHORTEST_SLICE_S 0.05
#define SHORT_LANE_PART 0.99

#define EXPLORING_SHARE 0.05 /* of the races */
#define EXPLORING_PART 0.03  /* of the limit */

struct plan *plan_new(size_t lanes)
{
    struct plan *plan = g_new(struct plan, 1);
    *plan = (struct plan){lanes, .slices = g_array_new(FALSE, FALSE, sizeof(struct slice))};
    return plan;
}

void plan_free(struct plan *plan)
{
    if (plan)
        g_array_unref(plan->slices);
    g_free(plan);
}

static struct slice *last_slice(const struct plan *plan, size_t lane)
{
    for (size_t i = plan->slices->len; i-- > 0;)
        if (g_array_index(plan->slices, struct slice, i).lane == lane)
            return &g_array_index(plan->slices, struct slice, i);
    return NULL;
}

void plan_add(struct plan *plan, size_t lane, size_t solver, double limit_s)
{
    struct slice *last = last_slice(plan, lane);
    struct slice slice = {lane, solver, limit_s};
    if (last && last->solver == solver)
        last->limit_s += limit_s;
    else
        g_array_append_val(plan->slices, slice);
}

static int by_share(const void *one, const void *other, void *shares)
{
    size_t a = *(const size_t *)one, b = *(const size_t *)other;
    const double *share = shares;
    if (share[a] != share[b])
        return share[a] > share[b] ? -1 : 1;
    return a < b ? -1 : 1;
}

/* `members` is sorted by share. */
static void fill_lane(struct plan *plan, size_t lane, const size_t *members, size_t count,
                      const double *shares, double turn_s, double limit_s)
{
    g_autofree double *owed_s = g_new0(double, count);
    double top_share = shares[members[0]];
    double total_share = 0;
    for (size_t i = 0; i < count; i++)
        total_share += shares[members[i]];

    /* The last round is cut in proportion, and the leader keeps half its turn to finish with. */
    double left_s = limit_s;
    for (bool last = top_share <= 0; !last;) {
        double fitting_s = left_s * top_share / total_share;
        last = fitting_s <= 2 * turn_s;
        plan_add(plan, lane, members[0], last ? fitting_s / 2 : turn_s);
        left_s -= last ? fitting_s / 2 : turn_s;
        for (size_t i = 1; i < count; i++) {
            owed_s[i] += (last ? fitting_s : turn_s) * shares[members[i]] / top_share;
            if (owed_s[i] >= SHORTEST_SLICE_S && owed_s[i] < left_s) {
                plan_add(plan, lane, members[i], owed_s[i]);
                left_s -= owed_s[i];
                owed_s[i] = 0;
            }
        }
        turn_s *= 2;
    }
    plan_add(plan, lane, members[0], left_s);
}

struct plan *plan_from_shares(const double *shares, size_t solvers, size_t lanes,
                              double least_turn_s, double limit_s)
{
    struct plan *plan = plan_new(MIN(lanes, solvers));
    g_autofree size_t *order = g_new(size_t, solvers);
    for (size_t s = 0; s < solvers; s++)
        order[s] = s;
    qsort_r(order, solvers, sizeof *order, by_share, (void *)shares);

    /* The leaders get a lane each; every other solver joins the lane with the least load. */
    g_autofree size_t *lane_of = g_new0(size_t, solvers);
    g_autofree double *load = g_new0(double, plan->lanes);
    for (size_t i = 0; i < solvers; i++) {
        size_t lane = MIN(i, plan->lanes - 1);
        for (size_t other = plan->lanes; i >= plan->lanes && other-- > 0;)
            if (load[other] < load[lane])
                lane = other;
        lane_of[i] = lane;
        load[lane] += shares[order[i]];
    }

    g_autofree size_t *members = g_new0(size_t, solvers);
    for (size_t lane = 0; lane < plan->lanes; lane++) {
        size_t count = 0;
        for (size_t i = 0; i < solvers; i++)
            if (lane_of[i] == lane)
                members[count++] = order[i];
        fill_lane(plan, lane, members, count, shares, fmax(least_turn_s, FIRST_TURN_S), limit_s);
    }
    return plan;
}

struct exploration exploration_draw(size_t solvers, GRand *random)
{
    if (g_rand_double(random) >= EXPLORING_SHARE)
        return (struct exploration){0};
    return (struct exploration){(size_t)g_rand_int_range(random, 0, (gint32)solvers),
                                EXPLORING_SHARE / (double)solvers};
}

void plan_explore(struct plan *plan, struct exploration exploration, double limit_s)
{
    if (exploration.probability <= 0)
        return;
    g_autoptr(GArray) old = g_steal_pointer(&plan->slices);
    const struct slice *slices = (const struct slice *)(void *)old->data;
    size_t lane = plan->lanes - 1;
    for (size_t i = 0; i < old->len; i++)
        lane = slices[i].solver == exploration.solver ? slices[i].lane : lane;
    plan->slices = g_array_new(FALSE, FALSE, sizeof(struct slice));
    plan->explorer = exploration.solver;
    plan->explorer_probability = exploration.probability;

    double length_s = fmax(EXPLORING_PART * limit_s, SHORTEST_SLICE_S), left_s = length_s;
    for (size_t i = 0; i < old->len; i++) {
        struct slice slice = slices[i];
        if (slice.solver == exploration.solver && isfinite(left_s))
            plan->explorer_probability = 0; /* it has been launched by then anyway */
        if (slice.lane == lane && left_s < slice.limit_s) {
            plan_add(plan, lane, slice.solver, left_s);
            plan_add(plan, lane, exploration.solver, length_s);
            slice.limit_s -= left_s;
            left_s = INFINITY;
        } else if (slice.lane == lane) {
            left_s -= slice.limit_s;
        }
        plan_add(plan, slice.lane, slice.solver, slice.limit_s);
    }
}

static bool is_short(const struct plan *plan, size_t lane)
{
    double length_s = 0;
    for (size_t i = 0; i < plan->slices->len; i++) {
        const struct slice *slice = &g_array_index(plan->slices, struct slice, i);
        length_s += slice->lane == lane ? slice->limit_s : 0;
    }
    return lane > 0 && length_s < SHORT_LANE_PART * plan->whole_s;
}

static bool follow_lane(const struct plan *plan, size_t lane, bool ends, const double *used_s,
                        const bool *alive, double *granted_s, struct assignment *out)
{
    const struct slice *last = ends ? NULL : last_slice(plan, lane);
    for (size_t i = 0; i < plan->slices->len; i++) {
        const struct slice *slice = &g_array_index(plan->slices, struct slice, i);
        if (slice->lane != lane || !alive[slice->solver])
            continue;
        granted_s[slice->solver] += slice == last ? INFINITY : slice->limit_s;
        if (used_s[slice->solver] < granted_s[slice->solver]) {
            *out = (struct assignment){slice->solver, granted_s[slice->solver]};
            return true;
        }
    }
    return false;
}

/* Turns double in length, so a solver is switched out only a few times however long it runs. */
static double end_of_turn(double used_s)
{
    double until_s = FIRST_TURN_S;
    while (until_s <= used_s)
        until_s *= 2;
    return until_s;
}

size_t plan_assign(const struct plan *plan, size_t cores, const double *used_s, const bool *alive,
                   size_t solvers, struct assignment *out)
{
    g_autofree double *granted_s = g_new0(double, solvers);
    g_autofree bool *spare = g_memdup2(alive, solvers * sizeof *alive);
    bool overtime = false;
    for (size_t s = 0; s < solvers; s++)
        overtime |= used_s[s] >= plan->whole_s;
    size_t count = 0, resting = 0;
    for (size_t lane = 0; lane < MIN(plan->lanes, cores); lane++) {
        bool ends = !overtime && is_short(plan, lane);
        if (follow_lane(plan, lane, ends, used_s, alive, granted_s, &out[count]))
            spare[out[count++].solver] = false;
        else
            resting += ends;
        overtime |= count == 0; /* what the other lanes gave way to has failed */
    }

    for (; count + resting < cores; count++) {
        struct assignment best = {solvers, INFINITY};
        for (size_t s = 0; s < solvers; s++)
            if (spare[s] && end_of_turn(used_s[s]) < best.until_s)
                best = (struct assignment){s, end_of_turn(used_s[s])};
        if (best.solver == solvers)
            break;
        spare[best.solver] = false;
        out[count] = best;
    }
    for (size_t i = 0; resting && i < count; i++)
        out[i].until_s = fmin(out[i].until_s, plan->whole_s);
    return count;
}
