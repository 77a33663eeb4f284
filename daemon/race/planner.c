#include "race/planner.h"

#include <math.h>

enum { LEAST_INSTANCES = 5 }; /* with fewer, the profiles know more than the model */

static const struct solver *solver_at(const struct smt_task *task, size_t index)
{
    return g_array_index(task->candidates, struct smt_candidate, index).solver;
}

static int column_of(const struct model *model, const Stored__Part *part,
                     const struct solver *solver)
{
    return model_column(model, part, solver->name, solver->profile->version);
}

bool planner_model_applies(const struct smt_task *task, const struct model *model)
{
    const Stored__Part *part = model ? model_part(model, task->logic) : NULL;
    if (!part || part->instances < LEAST_INSTANCES)
        return false;
    size_t known = 0;
    for (size_t i = 0; i < task->candidates->len; i++)
        known += column_of(model, part, solver_at(task, i)) >= 0;
    return known >= 2;
}

struct plan *planner_plan(const struct smt_task *task, const struct model *model, size_t lanes,
                          double limit_s)
{
    if (limit_s <= 0)
        limit_s = task->config->settings.horizon_s;
    if (task->steps->len && g_array_index(task->steps, struct smt_step, 0).limit_s > 0)
        limit_s = fmin(limit_s, g_array_index(task->steps, struct smt_step, 0).limit_s);

    size_t solvers = task->candidates->len;
    if (!model) {
        g_autofree double *shares = g_new(double, solvers);
        for (size_t i = 0; i < solvers; i++)
            shares[i] = solver_share(solver_at(task, i), task->logic);
        return plan_from_shares(shares, solvers, lanes, limit_s);
    }

    const Stored__Part *part = model_part(model, task->logic);
    g_autofree int *columns = g_new(int, solvers);
    for (size_t i = 0; i < solvers; i++)
        columns[i] = column_of(model, part, solver_at(task, i));
    return model_plan(
        model, &(struct plan_request){part, task->features, columns, solvers, lanes, limit_s});
}

GPtrArray *planner_plans(const struct smt_task *task, const struct model *model, size_t lanes,
                         double limit_s)
{
    GPtrArray *plans = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free);
    lanes = MIN(lanes, task->candidates->len);
    for (size_t width = 1; width < lanes; width *= 2)
        g_ptr_array_add(plans, planner_plan(task, model, width, limit_s));
    g_ptr_array_add(plans, planner_plan(task, model, lanes, limit_s));
    return plans;
}
