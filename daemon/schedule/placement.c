#include "schedule/placement.h"

static bool may_start(const struct whereabouts *solver, size_t place)
{
    return solver->may_start >> place & 1;
}

/* Among the assignments with a process and no place yet, the one with most to lose by a move. */
static size_t most_rooted(const struct race_progress *progress, const struct whereabouts *solvers,
                          const struct assignment *assignments, size_t count, const bool *seen)
{
    size_t best = count;
    for (size_t i = 0; i < count; i++) {
        size_t s = assignments[i].solver, b = best < count ? assignments[best].solver : s;
        bool is_fixed = !solvers[s].may_start, is_best_fixed = !solvers[b].may_start;
        if (!seen[i] && solvers[s].place != NO_PLACE &&
            (best == count ||
             (is_fixed != is_best_fixed ? is_fixed : progress->used_s[s] > progress->used_s[b])))
            best = i;
    }
    return best;
}

/* Returns false if some assignment finds no place. */
static bool place_all(const struct race_progress *progress, size_t places,
                      const struct whereabouts *solvers, const struct assignment *assignments,
                      size_t count, size_t *out)
{
    size_t room[MOST_PLACES];
    for (size_t p = 0; p < places; p++)
        room[p] = p ? 1 : progress->cores;
    for (size_t i = 0; i < count; i++)
        out[i] = NO_PLACE;
    g_autofree bool *seen = g_new0(bool, count);
    for (size_t i; (i = most_rooted(progress, solvers, assignments, count, seen)) < count;) {
        size_t place = solvers[assignments[i].solver].place;
        seen[i] = true;
        if (room[place])
            room[out[i] = place]--;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t p = 0; out[i] == NO_PLACE && p < places; p++)
            if (room[p] && may_start(&solvers[assignments[i].solver], p))
                room[out[i] = p]--;
        if (out[i] == NO_PLACE)
            return false;
    }
    return true;
}

/* A solver is moved only to a place that would have nothing else to do. */
static void mark_for_place(const struct whereabouts *solvers, const bool *left, size_t count,
                           size_t place, bool *marks)
{
    for (size_t s = 0; s < count; s++)
        marks[s] = left[s] && (solvers[s].place == place ||
                               (solvers[s].place == NO_PLACE && may_start(&solvers[s], place)));
    if (!place || memchr(marks, true, count))
        return;
    for (size_t s = 0; s < count; s++)
        marks[s] = left[s] && may_start(&solvers[s], place);
}

struct race_step placement_assign(const struct race_plan *plan,
                                  const struct race_progress *progress, size_t places,
                                  const struct whereabouts *solvers, struct assignment *out,
                                  size_t *places_out)
{
    struct race_progress part = *progress;
    part.cores += places - 1;
    struct race_step step = race_plan_assign(plan, &part, out);
    if (place_all(progress, places, solvers, out, step.assignments, places_out))
        return step;

    g_autofree bool *left = g_memdup2(progress->alive, progress->solvers * sizeof *left);
    g_autofree bool *marks = g_new0(bool, progress->solvers);
    part.alive = marks;
    step.assignments = 0;
    for (size_t place = 0; place < places; place++) {
        mark_for_place(solvers, left, progress->solvers, place, marks);
        part.cores = place ? 1 : progress->cores;
        struct race_step own = race_plan_assign(plan, &part, out + step.assignments);
        step.needs_lanes |= own.needs_lanes;
        for (size_t i = 0; i < own.assignments; i++, step.assignments++) {
            left[out[step.assignments].solver] = false;
            places_out[step.assignments] = place;
        }
    }
    return step;
}
