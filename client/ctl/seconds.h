/* Times in a CSV file. A comma may be a decimal mark or group thousands, and the file as a whole
 * must tell which. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

struct marks {
    size_t point_line, comma_line;
    bool comma_is_decimal;
};

/* `name` is the column's, for the message. */
int seconds_read(struct marks *marks, const char *name, const char *text, size_t line,
                 double least_s, double *seconds, struct error *error);

/* After the last row. */
int marks_check(const struct marks *marks, const char *path, struct error *error);
