/* Reads times from a CSV file, with either decimal mark. In 1.200 or 1,200 the mark may be decimal
 * or may group thousands, so the file's other times decide. */
#pragma once

#include "client/ctl/import/sheet.h"

/* Sets `*decimal_mark` to the point or the comma, whichever the file's times use, or to 0 if they
 * show neither or both. In a comma-separated file with no sign of a decimal comma, it is the point.
 * Fails as sheet_read does. */
int seconds_find_mark(const char *path, const GString *text, const struct sheet_column *columns,
                      size_t count, char *decimal_mark, struct error *error);

/* Parses one cell. Fails if it is ambiguous and `decimal_mark` is 0. `name` is the column's name,
 * for the message. */
int seconds_read(char decimal_mark, const char *name, const char *text, double least_s,
                 double *seconds, struct error *error);
