/* Reads a CSV file as a spreadsheet or a person may have saved it. The separator may be a comma, a
 * semicolon, a tab or |, and title lines may come before the header. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>

enum sheet_content { SHEET_TEXT, SHEET_TIME, SHEET_TIME_LIMIT };

struct sheet_column {
    const char *name; /* a heading may differ in case, and have a space or - for _ */
    bool required;
    const char *alias; /* another name for it, or NULL */
    bool filled;       /* no row may leave it empty */
    enum sheet_content content;
};

/* `cells` has one trimmed string for each column, which is empty if the file lacks that column. */
typedef int (*sheet_visit)(const char *const *cells, char separator, void *data,
                           struct error *error);

/* Calls `visit` for each row until it fails, skipping blank rows and repeats of the header. Error
 * messages get `path` and the line number in front. Fails with -ENOMSG if there is no header, and
 * with -EINVAL if there are no rows. */
int sheet_read(const char *path, const GString *text, const struct sheet_column *columns,
               size_t count, sheet_visit visit, void *data, struct error *error);
