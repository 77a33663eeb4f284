/* Times in a CSV file. In 1.200 and 1,200 the mark may be decimal or may group thousands, and the
 * file's other times must tell which. */
#pragma once

#include "client/ctl/import/sheet.h"

/* Sets `decimal_mark` to the one that the file's times show, or to 0 if they show neither or both.
 * Where commas separate the cells and nothing speaks for a decimal comma, it is the point. Fails as
 * sheet_read does. */
int seconds_find_mark(const char *path, const GString *text, const struct sheet_column *columns,
                      size_t count, char *decimal_mark, struct error *error);

/* `name` is the column's, for the message. */
int seconds_read(char decimal_mark, const char *name, const char *text, double least_s,
                 double *seconds, struct error *error);
