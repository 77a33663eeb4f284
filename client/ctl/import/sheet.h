/* The rows of a CSV file under its header, whichever separator it has and whatever stands above. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>

enum sheet_content { SHEET_TEXT, SHEET_TIME, SHEET_TIME_LIMIT };

struct sheet_column {
    const char *name; /* matches a heading in either letter case, with spaces or - for _ */
    bool required;
    const char *alias; /* another name for it, or NULL */
    bool filled;       /* in every row */
    enum sheet_content content;
};

/* `cells` has one trimmed text for each column, empty where the file lacks it. */
typedef int (*sheet_visit)(const char *const *cells, char separator, void *data,
                           struct error *error);

/* Visits the rows that are neither blank nor a repeat of the header, until one fails. Messages get
 * `path` and the line in front. There must be a row; without even a header, it fails with -ENOMSG.
 */
int sheet_read(const char *path, const GString *text, const struct sheet_column *columns,
               size_t count, sheet_visit visit, void *data, struct error *error);
