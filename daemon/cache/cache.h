/* The cache on disk: for each user, entries by key, up to a size limit. The least recently used go
 * first. Any thread.
 *
 * No call waits for the disk to be written, and each entry has a checksum. So a crash can lose the
 * latest entries, but cannot leave a wrong one. A file that is damaged is replaced by an empty one,
 * and a cache that cannot be written only misses. */
#pragma once

#include "base/error.h"
#include "base/key.h"
#include "cache/cache.pb-c.h"

#include <glib.h>
#include <stdbool.h>

enum { CACHE_FORMAT = 1 };

struct cache;

/* One user's part of a cache. */
struct user_cache {
    struct cache *cache; /* NULL if the request does not use one */
    uint32_t user;
};

/* How the look-up of a goal has ended. */
enum cache_outcome {
    CACHE_NEW,
    CACHE_HIT,
    CACHE_HIT_BY_SUBSET,
    CACHE_CHANGED,       /* the same goal has been solved in another context */
    CACHE_VOIDED,        /* by a quarantine or a new rule */
    CACHE_OTHER_SOLVERS, /* the request asks for other solvers than those that solved it */
    CACHE_TIMED_OUT,     /* before, so there is no verdict */
    CACHE_RECHECKED,
    CACHE_TOO_QUICK,   /* solving it took less time than a look-up would have */
    CACHE_UNCACHEABLE, /* its verdict may depend on earlier checks */
    CACHE_OUTCOME_COUNT,
};

struct cache_account {
    uint64_t entries, bytes;
    uint64_t clock; /* the bytes that have ever been written */
    uint64_t outcomes[CACHE_OUTCOME_COUNT];
    double saved_s;
    double recent_hit_rate;
    int64_t rechecks_until_us; /* an older verdict needs a second solver before it is used again */
};

/* A NULL path gives a cache in memory. */
struct cache *cache_open(const char *path);
void cache_close(struct cache *cache);

/* 0 turns the cache off, and keeps what it has. */
void cache_set_limit(struct cache *cache, uint64_t bytes_per_user);

/* Writes out the changes, unless that was done less than `interval_s` ago. */
void cache_commit(struct cache *cache, double interval_s);

/* Commits, and returns what has last gone wrong with the file, to be freed; or NULL. */
char *cache_trouble(struct cache *cache);

/* Both give NULL on a miss. Only the first counts as a use of the entry. */
Cached__Entry *cache_get(struct user_cache cache, const uint8_t key[KEY_BYTES]);
Cached__Entry *cache_peek(struct user_cache cache, const uint8_t key[KEY_BYTES]);

void cache_put(struct user_cache cache, const uint8_t key[KEY_BYTES], const Cached__Entry *entry);
void cache_drop(struct user_cache cache, const uint8_t key[KEY_BYTES]);

/* These two may take long, but let other calls in meanwhile. The first fails only if the file
 * cannot be written. */
bool cache_clear(struct user_cache cache);
void cache_list(struct user_cache cache,
                void (*visit)(const uint8_t *key, Cached__Entry *taken, void *data), void *data);

/* Takes back all that the solver has said so far about that logic, for every user. An empty logic
 * stands for all. */
void cache_void(struct cache *cache, const char *solver, const char *logic);
bool cache_is_void(struct cache *cache, const Cached__Entry *entry);

struct cache_account cache_account(struct user_cache cache);
void cache_count(struct user_cache cache, enum cache_outcome outcome, double saved_s);
void cache_start_rechecking(struct user_cache cache);

/* Hashes `bytes` into `key`, which then identifies the old content followed by those bytes. */
void cache_extend_key(uint8_t key[KEY_BYTES], const void *bytes, size_t length);

static inline void cached_entry_free(Cached__Entry *entry)
{
    cached__entry__free_unpacked(entry, NULL);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cached__Entry, cached_entry_free)
