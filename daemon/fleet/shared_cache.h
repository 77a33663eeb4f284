/* The fleet's cache of verdicts, in a key-value bucket of the broker. No call waits for it,
 * and a look-up that fails is a miss. Loop thread only.
 *
 * Everyone reads the team's entries. They are written for a daemon's owner, and for the users that
 * the setting fleet.publishers names. Any other user's entries are kept under that user's name. */
#pragma once

#include "cache/cache.h"
#include "fleet/broker.h"

enum { SHARED_CACHE_PROMPT_MS = 2 };

struct shared_cache {
    uv_timer_t timer; /* first, so that it leads back here */
    struct broker *broker;
    struct health *health;
    const struct settings *settings; /* set it before the first use, and again at a reload */
    GHashTable *names;               /* of users, by their ids */
    bool has_just_hit;
    unsigned late_replies; /* in a row, to look-ups that followed a hit */
    GQueue calls;          /* that wait for the broker's reply, oldest first */
};

void shared_cache_init(struct shared_cache *cache, uv_loop_t *loop, struct broker *broker,
                       struct health *health);
void shared_cache_close(struct shared_cache *cache);

/* Whether the last look-up has hit, and replies come within SHARED_CACHE_PROMPT_MS. */
bool shared_cache_expects_hit(const struct shared_cache *cache);

/* `found` takes over the entry, which nothing has judged yet, and is NULL for a miss. It may come
 * more than once, or never, and does not come from inside this call. */
typedef void (*shared_cache_found)(void *owner, const uint8_t *key, Cached__Entry *entry);
void shared_cache_get(struct shared_cache *cache, uint32_t user, const uint8_t key[KEY_BYTES],
                      shared_cache_found found, void *owner);

/* No `found` follows for that owner. */
void shared_cache_forget(struct shared_cache *cache, const void *owner);

/* Does nothing unless the daemon writes to the bucket, or if `cache` is NULL. */
void shared_cache_put(struct shared_cache *cache, uint32_t user, const uint8_t key[KEY_BYTES],
                      const Cached__Entry *entry);
