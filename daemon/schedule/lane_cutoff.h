/* Ends a plan's extra lanes once they are no longer worth their CPU time. A second core gains most
 * in its first moments, and little on a query that has already run for long. */
#pragma once

#include "schedule/plan.h"
#include "schedule/scenarios.h"

/* The lanes of `plan` must each add up to `limit_s`. Afterwards the first still does, and it is the
 * one that does best alone. */
void plan_cut_lanes(struct plan *plan, const struct scenarios *scenarios, double limit_s);
