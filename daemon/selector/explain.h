/* Explains in a few lines, for a person, why a selector chose its plan for one query. */
#pragma once

#include "selector/selector.h"

/* Adds lines, which the array frees. `names` has one for each solver of the request. */
void explain_plan(const struct selector *selector, const struct plan_request *request,
                  const char *const *names, GPtrArray *lines);
