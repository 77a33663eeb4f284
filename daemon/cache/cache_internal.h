/* What cache.c, which has the entries, shares with cache_file.c, which has the file. */
#pragma once

#include "cache/cache.h"
#include "store/database.h"

#include <sodium.h>

struct cache {
    GMutex lock; /* for all of the rest */
    char *path;
    uint64_t bytes_per_user;
    char *damage, *outage; /* messages about a file that was replaced, and one that fails now */

    struct database db; /* always in a transaction, so that a look-up needs no system call */
    uint8_t salt[crypto_shorthash_KEYBYTES];
    GHashTable *accounts; /* from a user to a struct open_account */
    GHashTable *voids;    /* from "SOLVER LOGIC" to until when, an int64_t */
    bool is_changed;
    double committed_s;
};

struct open_account {
    struct cache_account account;
    bool is_changed;
};

/* Every use of the database stands between these two. The second deals with any failure. */
void cache_lock(struct cache *cache);
void cache_unlock(struct cache *cache);

/* Read from the file when it is first needed. */
struct cache_account *cache_open_account(struct user_cache cache, bool changes);

/* Commits now. */
void cache_write_out(struct cache *cache);
