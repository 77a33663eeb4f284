/* How far a query lies from a part's training rows. A forest names similar rows for any query,
 * however strange, so this decides how much they are believed. */
#pragma once

#include "selector/selector.pb-c.h"

/* The number of features that vary among the part's rows: the bytes of one place. */
size_t novelty_width(const Stored__Part *part);

/* Writes the query's place. Returns how far it lies outside the span of the rows, in spans. */
float novelty_place(const Stored__Part *part, const float *logs, uint8_t *place);

/* The distance, in spans, to the nearest row that has weight. */
float novelty_distance(const Stored__Part *part, const float *logs, const float *weights);
