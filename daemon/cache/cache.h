/* The cache of verdicts and replies. Each user has a separate cache in memory, which evicts the
 * least recently used entries first. Loop thread only. */
#pragma once

#include "base/key.h"
#include "base/outcome.h"

struct cache {
    GHashTable *users;
    uint64_t bytes_per_user; /* may be changed at any time */
};

struct cached {
    enum verdict verdict;
    const char *solver, *confirmer; /* as in struct check_result */
    double wall_s;
    enum checked checked;
    uint8_t seed[KEY_BYTES]; /* the keys of the replies that go with this verdict start from it */
    const char *reply;       /* a counterexample, or the reply to a command; or NULL */
    const char *place;       /* of a violation, or NULL */
};

void cache_init(struct cache *cache, uint64_t bytes_per_user);
void cache_done(struct cache *cache);

void cache_clear(struct cache *cache);

/* NULL on a miss. The entry is valid until the cache next changes. */
const struct cached *cache_get(struct cache *cache, uint32_t user, const uint8_t key[KEY_BYTES]);
void cache_put(struct cache *cache, uint32_t user, const uint8_t key[KEY_BYTES],
               const struct cached *value);
void cache_drop(struct cache *cache, uint32_t user, const uint8_t key[KEY_BYTES]);

/* Hashes `bytes` into `key`, which then identifies the old content followed by those bytes. */
void cache_extend_key(uint8_t key[KEY_BYTES], const void *bytes, size_t length);
