/* Builds the plan with a low expected PAR-2 over a set of weighted scenarios. */
#pragma once

#include "schedule/plan.h"
#include "schedule/scenarios.h"

/* Every lane's slices add up to `limit_s`. There are no more lanes than solvers. */
struct plan *schedule_build(const struct scenarios *scenarios, size_t lanes, double limit_s);
