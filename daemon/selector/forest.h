/* The stored trees of a selector, for one logic. They are used only to find the training rows that
 * resemble a query, as in Meinshausen, "Quantile Regression Forests" (2006). */
#pragma once

#include "selector/selector.pb-c.h"

#include <stdbool.h>

/* A node's three numbers. Its left child is the next node. */
enum { NODE_FEATURE, NODE_THRESHOLD, NODE_RIGHT, NODE_WIDTH };

/* As a node's feature: it is a leaf, and NODE_RIGHT is where its rows are listed. */
#define NODE_LEAF UINT32_MAX

/* A leaf keeps only a sample of rows that no feature tells apart, so that planning time stays
 * bounded. */
enum { MAX_LEAF_ROWS = 12 };

/* Whether every walk from a root ends at a leaf, and reads only that many features. */
bool nodes_are_valid(const uint32_t *nodes, size_t length, const uint32_t *roots, size_t trees,
                     size_t features);

/* The node to which a query goes from one that is no leaf. */
const uint32_t *nodes_step(const uint32_t *nodes, const uint32_t *node, const float *features);

/* The NODE_RIGHT of the leaf that a query falls into. */
uint32_t nodes_descend(const uint32_t *nodes, uint32_t root, const float *features);

size_t part_rows(const Stored__Part *part);

/* Whether every index is in range and every walk ends. */
bool forest_is_valid(const Stored__Part *part, size_t features);

/* Adds to each row's weight its share of the leaves that the query falls into. The shares sum to 1.
 * `logs` holds feature_log of the selector's features. */
void forest_weigh(const Stored__Part *part, const float *logs, float *weights);
