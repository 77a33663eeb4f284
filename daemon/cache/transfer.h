/* One user's cache as one file, for a machine that keeps nothing else. The file is a line that
 * names its format, a File message of cache.proto, and a hash of both. Any thread. */
#pragma once

#include "cache/cache.h"

/* Leaves out the entries that have been voided. `count` gets the number of the others. */
GString *transfer_export(struct user_cache cache, uint64_t *count);

/* Unpacks an item from outside. NULL unless it has a key and an entry. The entry's time is never in
 * the future, or it could not be voided. */
Cached__Item *transfer_unpack(const uint8_t *bytes, size_t length);

/* Adds the file's entries that the cache lacks, and sets `count` to their number. A file that is
 * damaged, cut off or foreign adds nothing. */
int transfer_import(struct user_cache cache, const uint8_t *bytes, size_t length, uint64_t *count,
                    struct error *error);
