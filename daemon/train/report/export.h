/* A data set as files for other programs. docs/reference/data.md has the formats. */
#pragma once

#include "base/error.h"
#include "schedule/dataset.h"

struct export_sink {
    void (*take)(const char *name, const GString *text, void *data);
    void *data;
};

/* Makes the names and families that are absolute paths relative to the deepest folder that holds
 * them all. If that is "/", or if two would become equal, they start with root1/, root2/ and so on.
 */
void export_hide_paths(struct dataset *dataset);

void export_csv(const struct dataset *dataset, struct export_sink sink);

/* Its complete instances, under the lowest of their limits, which it applies to the data set. */
int export_aslib(struct dataset *dataset, const char *scenario, struct export_sink sink,
                 struct error *error);
