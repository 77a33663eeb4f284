/* Splits instances into folds for cross-validation, each logic by itself. */
#pragma once

#include "model/dataset.h"

/* Returns each instance's fold, keyed by the instance, for GPOINTER_TO_UINT. With `grouped`, whole
 * families go, largest first, into the fold that is then smallest. */
GHashTable *folds_assign(const GPtrArray *instances, unsigned folds, bool grouped, uint32_t seed);
