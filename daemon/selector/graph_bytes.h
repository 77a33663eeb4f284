/* Serialises a graph for the run log, as the Graph of selector.proto. */
#pragma once

#include "base/graph.h"

/* Both give NULL for NULL. Bytes that are not a valid graph give NULL too. */
GBytes *graph_to_bytes(const struct graph *graph);
struct graph *graph_from_bytes(GBytes *bytes);
