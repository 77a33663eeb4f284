/* Trains the default selector, the method `schedule`. docs/learning.md describes it. */
#pragma once

#include "model/dataset.h"
#include "model/model.pb-c.h"
#include "train/progress.h"

#define METHOD_SCHEDULE "schedule"

/* Fits to `instances`, at least one, out of `dataset`. The same seed gives the same model. Progress
 * counts instances. Free the result as an unpacked message. */
Stored__Model *fit_schedule(const struct dataset *dataset, const GPtrArray *instances,
                            uint32_t seed, struct progress *progress);
