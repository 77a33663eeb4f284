/* Which solvers may answer a task, and which of their verdicts count alone. Rules decide this,
 * never the model. */
#pragma once

#include "smt/task.h"

/* Fills in the task's candidates and author. With no candidate, the task loses its steps and gets
 * a fault that says why for each solver. */
void smt_choose_candidates(struct smt_task *task, const struct solver *only);

/* The enum smt_effect of one of the solver's own commands, or -1 if it has none of that name. */
int smt_own_command_effect(const struct profile *profile, const char *name);

/* The solver's command line for this task, with the flags that cure its faults on it. */
GPtrArray *smt_solver_command(const struct smt_task *task, const struct solver *solver);
