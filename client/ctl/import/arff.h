/* Reads a table in Weka's ARFF format, without sparse rows. Types are not checked: every cell is
 * text. */
#pragma once

#include "base/error.h"

#include <glib.h>

struct arff {
    GPtrArray *names; /* of the columns, which ARFF calls attributes */
    GPtrArray *cells; /* row after row; NULL for a missing value */
    GArray *lines;    /* of size_t: each row's line number */
};

/* Parses in place: `text` is modified, and the names and cells point into it. `path` is only for
 * messages. Call arff_done even after a failure. */
int arff_parse(const char *path, GString *text, struct arff *out, struct error *error);
void arff_done(struct arff *arff);

/* The index of the column with that name, ignoring letter case, or -1. */
int arff_column(const struct arff *arff, const char *name);

static inline const char *arff_cell(const struct arff *arff, size_t row, int column)
{
    return arff->cells->pdata[row * arff->names->len + (size_t)column];
}
