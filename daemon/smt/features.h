/* Computes a script's features and infers its logic, from its feature counts. Any thread. */
#pragma once

#include "config/config.h"
#include "config/constructs.h"
#include "smt/feature_counts.h"

#include <stdbool.h>

enum { SMT_MAX_LOGIC = CONFIG_MAX_LOGIC };

/* Ended by NULL. Selectors and the log refer to features by these names, so a name keeps its
 * meaning. */
const char *const *smt_feature_names(void);
size_t smt_feature_count(void);

/* One finite value for each name. The caller frees them. */
float *smt_features(const struct smt_feature_counts *counts);

/* The narrowest logic that holds what the script uses; ALL if no standard one does. */
void smt_infer_logic(const struct smt_feature_counts *counts, char logic[SMT_MAX_LOGIC]);

/* Constructs are what profiles can name: features, commands and a few traits of the text. */
bool smt_construct_exists(const char *name);
bool smt_has(const struct smt_feature_counts *counts, const float *features, const char *name);
