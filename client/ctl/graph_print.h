/* A script's graph for people and for programs. */
#pragma once

#include "frame.h"

/* One arrow for each link. */
void graph_print_dot(GString *out, const char *path, const Vsel__Graph *graph);

/* Each node's token, and every edge as [from, to, type]. */
void graph_print_json(GString *out, const char *path, const Vsel__Graph *graph);
