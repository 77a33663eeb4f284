/* Makes the plans for a task over its candidates, from a model or from the profiles. Any thread. */
#pragma once

#include "model/model.h"
#include "smt/task.h"

/* Whether the model knows enough of the task's logic and of its solvers to be asked. */
bool planner_model_applies(const struct smt_task *task, const struct model *model);

/* With no model, the fixed schedule of the task's logic. `limit_s` is the request's, or 0. */
struct plan *planner_plan(const struct smt_task *task, const struct model *model, size_t lanes,
                          double limit_s);

/* Plans for 1, 2, 4 ... up to `lanes` lanes, as a race takes them. */
GPtrArray *planner_plans(const struct smt_task *task, const struct model *model, size_t lanes,
                         double limit_s);
