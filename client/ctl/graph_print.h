/* Prints the graph of a script that the method sibyl uses, for `features --graph`. */
#pragma once

#include "frame.h"

/* Appends the graph in Graphviz's DOT, with one arrow for each link. */
void graph_print_dot(GString *out, const char *path, const Vsel__Graph *graph);

/* Appends a line of JSON, with each node's token and every edge as [from, to, type]. */
void graph_print_json(GString *out, const char *path, const Vsel__Graph *graph);
