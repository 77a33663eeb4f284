/* Deletes old requests and data sets from the run log. */
#pragma once

#include "store/database.h"

uint64_t retention_bytes(struct database *db);

/* If the log is near `max_bytes`, drops the least useful requests until there is room again.
 * Returns false if it is too large even so, since data sets and the newest requests stay. */
bool retention_trim(struct database *db, uint64_t max_bytes);

/* Returns how many inputs it had, or -ENOENT. */
int retention_drop_dataset(struct database *db, const char *name, struct error *error);
