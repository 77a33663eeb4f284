/* For the tests of the term reader and the printer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Reads a script's commands, prints them, reads that text, and compares the two graphs node by
 * node. */
bool survives_round_trip(const char *text, size_t length);
