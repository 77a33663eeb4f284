/* Measures how far a query lies from the training rows of its logic. A forest finds similar rows
 * for any query, however strange, so this distance decides how much those rows count. */
#pragma once

#include "selector/selector.pb-c.h"

/* The number of features that vary among the part's rows: the bytes of one place. */
size_t novelty_width(const Stored__Part *part);

/* Writes the query's place. Returns how far it lies outside the span of the rows, in spans. */
float novelty_place(const Stored__Part *part, const float *logs, uint8_t *place);

/* The distance, in spans, to the nearest row that has weight. */
float novelty_distance(const Stored__Part *part, const float *logs, const float *weights);
