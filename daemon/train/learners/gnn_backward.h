/* Sibyl's network, backward, and its two losses. */
#pragma once

#include "selector/gnn.h"

/* Adds the derivatives by the parameters to `gradient`. The pass must have been kept. */
void gnn_backward(const struct gnn_pass *pass, const float *by_scores, float *gradient);

/* Sibyl's margin loss over the pairs of solvers, ranked by their costs; NaN is a solver that did
 * not run. With a `unit` above 0, a pair weighs its difference in cost over that. Sets `by_scores`.
 */
double gnn_loss(const float *scores, const float *costs, size_t count, double unit,
                float *by_scores);
