/* Improves a plan by local search over its long slices. A greedy plan orders short slices well, but
 * divides the bulk of the time badly, and that decides how many queries are solved. */
#pragma once

#include "schedule/plan.h"
#include "schedule/scenarios.h"

/* The lanes of `plan` must each add up to `limit_s`, and they still do afterwards. */
void plan_local_search(struct plan *plan, const struct scenarios *scenarios, double limit_s);
