/* Prints the scores of learning methods, for evaluate and train. */
#pragma once

#include "client/ctl/print.h"

/* Returns a new array of the Vsel__Score for one kind of input, such as "smt". The scores are
 * borrowed from `replies`. */
GPtrArray *scores_of_kind(const GPtrArray *replies, const char *kind);

/* One score as an object, or several as an array. Fields that do not apply are left out. */
json_t *score_json(const Vsel__Score *score);
json_t *scores_json(const GPtrArray *scores);

/* Appends evaluate's tables. `scores` must not be empty. */
void scores_print(GString *out, const GPtrArray *scores, const Vsel__Evaluate *asked);

/* Appends the table from which train chose its method. `scores` must not be empty. */
void scores_print_choice(GString *out, const GPtrArray *scores);
