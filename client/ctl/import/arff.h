/* A table in Weka's ARFF format, dense only. Types are not checked: every cell is text. */
#pragma once

#include "base/error.h"

#include <glib.h>

struct arff {
    GPtrArray *names; /* of its attributes */
    GPtrArray *cells; /* row after row; NULL for a missing value */
    GArray *lines;    /* of size_t: where each row is */
};

/* The table's texts lie in `text`, which this changes. `path` is for messages. Call arff_done even
 * after a failure. */
int arff_parse(const char *path, GString *text, struct arff *out, struct error *error);
void arff_done(struct arff *arff);

/* In either letter case; -1 if there is none. */
int arff_column(const struct arff *arff, const char *name);

static inline const char *arff_cell(const struct arff *arff, size_t row, int column)
{
    return arff->cells->pdata[row * arff->names->len + (size_t)column];
}
