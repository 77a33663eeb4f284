/* How the solvers that `vselctl run` has stood in for report to it: each appends a line for each
 * check to one file. */
#pragma once

#include "frame.h"

#include <stdbool.h>

/* The environment of a command under `vselctl run`: */
#define TALLY_VARIABLE "VSEL_TALLY"           /* the file */
#define KEEP_VARIABLE "VSEL_KEEP"             /* a folder for the slow and unknown queries */
#define KEEP_AFTER_VARIABLE "VSEL_KEEP_AFTER" /* the seconds from which a query is slow */

struct tallied {
    const char *verdict, *solver;
    bool cached;
    double wall_s, saved_s;
    const char *what; /* says which check it was */
};

void tally_append(int fd, const struct tallied *check);

/* The check points into the line, which is changed. Returns false if that is malformed. */
bool tally_parse(char *line, struct tallied *check);
