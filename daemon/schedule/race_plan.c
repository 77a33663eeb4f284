#include "schedule/race_plan.h"

#include <math.h>

/* The presolver, or if that is out, a solver that is warm. */
static size_t find_leader(const struct opening *opening, const struct race_progress *progress)
{
    if (opening->presolver != NO_SOLVER && progress->alive[opening->presolver])
        return opening->presolver;
    for (size_t s = progress->solvers; s-- > 0;)
        if (progress->alive[s] && progress->warm[s])
            return s;
    return NO_SOLVER;
}

static size_t follow_lanes(const GPtrArray *by_width, const struct race_progress *progress,
                           size_t busy_solver, struct assignment *out)
{
    size_t cores = progress->cores - (busy_solver != NO_SOLVER);
    g_autofree bool *alive = g_memdup2(progress->alive, progress->solvers * sizeof *alive);
    if (busy_solver != NO_SOLVER)
        alive[busy_solver] = false;
    size_t widest = by_width->len - 1;
    while (widest > 0 && ((struct plan *)by_width->pdata[widest])->lanes > cores)
        widest--;
    return plan_assign(by_width->pdata[widest], cores, progress->used_s, alive, progress->solvers,
                       out);
}

static struct race_step assign_racing(const struct race_plan *plan,
                                      const struct race_progress *progress, size_t alive,
                                      struct assignment *out)
{
    const struct opening *opening = &plan->opening;
    size_t leader = find_leader(opening, progress);
    bool alone = false, leads = false;
    if (leader != NO_SOLVER) {
        double used_s = progress->used_s[leader];
        /* What a warm solver has learned is not given up while there is a second core. */
        double lead_s = progress->warm[leader] && progress->cores > 1 ? INFINITY : opening->lead_s;
        alone = used_s < opening->alone_s || alive == 1;
        leads = progress->cores && (alone || !plan->by_width || used_s < lead_s);
        if (leads)
            out[0] = (struct assignment){leader, used_s < opening->alone_s ? opening->alone_s
                                                 : used_s < lead_s         ? lead_s
                                                                           : INFINITY};
    }
    struct race_step step = {leads, alone ? 1 : alive, .needs_lanes = !alone};
    if (!alone && plan->by_width)
        step.assignments +=
            follow_lanes(plan->by_width, progress, leads ? leader : NO_SOLVER, out + leads);
    return step;
}

struct race_step race_plan_assign(const struct race_plan *plan,
                                  const struct race_progress *progress, struct assignment *out)
{
    size_t alive = 0;
    for (size_t s = 0; s < progress->solvers; s++)
        alive += progress->alive[s];
    if (alive && plan->kind == PLAN_RACING)
        return assign_racing(plan, progress, alive, out);

    struct race_step step = {.useful_cores = alive};
    for (size_t s = 0; s < progress->solvers && step.assignments < progress->cores; s++)
        if (progress->alive[s])
            out[step.assignments++] = (struct assignment){s, progress->limits_s[s]};
    return step;
}
