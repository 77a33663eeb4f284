/* The scores of methods, as JSON and as tables. */
#pragma once

#include "client/ctl/print.h"

/* The Vsel__Score of those replies that are for one kind of input. It borrows them. */
GPtrArray *scores_of_kind(const GPtrArray *replies, const char *kind);

/* Without the fields that do not apply. */
json_t *score_json(const Vsel__Score *score);
json_t *scores_json(const GPtrArray *scores);

/* There must be at least one. */
void scores_print(GString *out, const GPtrArray *scores, const Vsel__Evaluate *asked);
void scores_print_choice(GString *out, const GPtrArray *scores);
