/* Builds the graph that Sibyl reads from the live commands of a script. */
#pragma once

#include "base/graph.h"

struct smt_state;

/* Copies what the graph of a check is made from: the live commands, and the check. The state must
 * have kept its text. NULL if the text is too long. */
GString *graph_source(const struct smt_state *state);

/* The graph of all that the commands in `source` assert or assume. NULL for NULL, past the limits,
 * or if a term is malformed. Any thread. */
struct graph *graph_build(GString *source);

/* Both steps at once, and the time that they took. */
struct graph *graph_of_state(const struct smt_state *state, double *seconds);
