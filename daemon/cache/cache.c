#include "cache/cache_internal.h"

enum {
    ROW_BYTES = 100,  /* that an entry takes in the file, beside its own */
    LARGEST_PART = 8, /* one model must not push out all verdicts */
    STALE_PART = 16,  /* a use is noted once this fraction of the cache has been written since */
    BATCH = 256,      /* of the entries that one hold of the lock deals with */
};

/* How much the latest look-up weighs in the recent hit rate. */
#define RECENCY 0.25

static int64_t salted_hash(const struct cache *cache, const void *bytes, size_t length,
                           int64_t seed)
{
    uint8_t salt[sizeof cache->salt];
    for (size_t i = 0; i < sizeof salt; i++)
        salt[i] = cache->salt[i] ^ (uint8_t)((uint64_t)seed >> i % sizeof seed * 8);
    int64_t hash;
    crypto_shorthash((uint8_t *)&hash, bytes, length, salt);
    return hash;
}

static int64_t id_of(struct user_cache cache, const uint8_t *key)
{
    return salted_hash(cache.cache, key, KEY_BYTES, cache.user);
}

/* Of a row whose columns start with key, checksum and entry. */
static Cached__Entry *unpack_row(struct user_cache cache, sqlite3_stmt *row)
{
    const uint8_t *bytes = sqlite3_column_blob(row, 2);
    size_t length = (size_t)sqlite3_column_bytes(row, 2);
    bool is_whole =
        sqlite3_column_bytes(row, 0) == KEY_BYTES && bytes &&
        salted_hash(cache.cache, bytes, length, id_of(cache, sqlite3_column_blob(row, 0))) ==
            sqlite3_column_int64(row, 1);
    Cached__Entry *entry = is_whole ? cached__entry__unpack(NULL, length, bytes) : NULL;
    if (!entry)
        database_fail(&cache.cache->db, "an entry is damaged", true);
    return entry;
}

static Cached__Entry *read_entry(struct user_cache cache, const uint8_t *key, bool counts_as_use)
{
    struct database *db = &cache.cache->db;
    Cached__Entry *entry = NULL;
    cache_lock(cache.cache);
    int64_t id = id_of(cache, key), used = 0;
    sqlite3_stmt *rows = database_query(
        db, "SELECT key, checksum, entry, used FROM entries WHERE id = ? AND user = ? AND key = ?",
        "iib", id, (int64_t)cache.user, key, (size_t)KEY_BYTES);
    while (cache.cache->bytes_per_user && !entry && database_next(db, rows)) {
        entry = unpack_row(cache, rows);
        used = sqlite3_column_int64(rows, 3);
    }
    sqlite3_reset(rows);
    if (entry && counts_as_use &&
        cache_open_account(cache, false)->clock - (uint64_t)used >
            cache.cache->bytes_per_user / STALE_PART)
        database_run(db, "UPDATE entries SET used = ? WHERE id = ?", "ii",
                     (int64_t)++cache_open_account(cache, true)->clock, id);
    cache_unlock(cache.cache);
    return entry;
}

Cached__Entry *cache_get(struct user_cache cache, const uint8_t key[KEY_BYTES])
{
    return read_entry(cache, key, true);
}

Cached__Entry *cache_peek(struct user_cache cache, const uint8_t key[KEY_BYTES])
{
    return read_entry(cache, key, false);
}

static void remove_row(struct user_cache cache, int64_t id)
{
    struct database *db = &cache.cache->db;
    int64_t length = database_run(db, "SELECT length(entry) FROM entries WHERE id = ? AND user = ?",
                                  "ii", id, (int64_t)cache.user);
    if (!length)
        return;
    database_run(db, "DELETE FROM entries WHERE id = ?", "i", id);
    struct cache_account *account = cache_open_account(cache, true);
    account->entries--;
    account->bytes -= (uint64_t)length + ROW_BYTES;
}

/* Removes the oldest entries while the user has more than `bytes`, but no more than a batch. */
static void evict(struct user_cache cache, uint64_t bytes)
{
    struct database *db = &cache.cache->db;
    struct cache_account *account = cache_open_account(cache, true);
    for (size_t i = 0; i < BATCH && account->bytes > bytes && !db->failure; i++) {
        uint64_t before = account->bytes;
        remove_row(cache,
                   database_run(db, "SELECT id FROM entries WHERE user = ? ORDER BY used LIMIT 1",
                                "i", (int64_t)cache.user));
        if (account->bytes >= before)
            database_fail(db, "its totals do not match its entries", true);
    }
}

void cache_put(struct user_cache cache, const uint8_t key[KEY_BYTES], const Cached__Entry *entry)
{
    size_t length = cached__entry__get_packed_size(entry);
    g_autofree uint8_t *bytes = g_malloc(length);
    cached__entry__pack(entry, bytes);
    cache_lock(cache.cache);
    if (length && length + ROW_BYTES <= cache.cache->bytes_per_user / LARGEST_PART) {
        int64_t id = id_of(cache, key);
        remove_row(cache, id);
        evict(cache, cache.cache->bytes_per_user - length - ROW_BYTES);
        struct cache_account *account = cache_open_account(cache, true);
        account->entries++;
        account->bytes += length + ROW_BYTES;
        account->clock += length + ROW_BYTES;
        database_run(&cache.cache->db, "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", "iibiib",
                     id, (int64_t)cache.user, key, (size_t)KEY_BYTES, (int64_t)account->clock,
                     salted_hash(cache.cache, bytes, length, id), bytes, length);
    }
    cache_unlock(cache.cache);
}

void cache_drop(struct user_cache cache, const uint8_t key[KEY_BYTES])
{
    cache_lock(cache.cache);
    remove_row(cache, id_of(cache, key));
    cache_unlock(cache.cache);
}

/* A mutex is not fair, so a long job must make way. */
static void let_others_in(struct cache *cache)
{
    enum { PAUSE_US = 20 };
    cache_unlock(cache);
    g_usleep(PAUSE_US);
    cache_lock(cache);
}

bool cache_clear(struct user_cache cache)
{
    cache_lock(cache.cache);
    for (evict(cache, 0); cache_open_account(cache, true)->bytes && !cache.cache->db.failure;
         evict(cache, 0))
        let_others_in(cache.cache);
    *cache_open_account(cache, true) = (struct cache_account){0};
    if (!cache.cache->db.failure)
        cache_write_out(cache.cache);
    /* The write-ahead log still has the old entries. */
    database_execute(&cache.cache->db, "COMMIT; PRAGMA wal_checkpoint(TRUNCATE); BEGIN");
    bool is_cleared = !cache.cache->db.failure;
    cache_unlock(cache.cache);
    return is_cleared;
}

void cache_list(struct user_cache cache,
                void (*visit)(const uint8_t *key, Cached__Entry *taken, void *data), void *data)
{
    struct database *db = &cache.cache->db;
    cache_lock(cache.cache);
    for (int64_t used = 0, before = -1; used > before; let_others_in(cache.cache)) {
        before = used;
        sqlite3_stmt *rows = database_query(db,
                                            "SELECT key, checksum, entry, used FROM entries"
                                            " WHERE user = ? AND used > ? ORDER BY used LIMIT ?",
                                            "iii", (int64_t)cache.user, used, (int64_t)BATCH);
        for (Cached__Entry *entry; database_next(db, rows) && (entry = unpack_row(cache, rows));) {
            used = sqlite3_column_int64(rows, 3);
            visit(sqlite3_column_blob(rows, 0), entry, data);
        }
    }
    cache_unlock(cache.cache);
}

void cache_set_limit(struct cache *cache, uint64_t bytes_per_user)
{
    cache_lock(cache);
    cache->bytes_per_user = bytes_per_user;
    cache_unlock(cache);
}

struct cache_account cache_account(struct user_cache cache)
{
    cache_lock(cache.cache);
    struct cache_account account = *cache_open_account(cache, false);
    cache_unlock(cache.cache);
    return account;
}

void cache_count(struct user_cache cache, enum cache_outcome outcome, double saved_s)
{
    cache_lock(cache.cache);
    struct cache_account *account = cache_open_account(cache, true);
    bool is_hit = outcome == CACHE_HIT || outcome == CACHE_HIT_BY_SUBSET;
    account->outcomes[outcome]++;
    account->saved_s += saved_s;
    account->recent_hit_rate += RECENCY * (is_hit - account->recent_hit_rate);
    cache_unlock(cache.cache);
}

void cache_start_rechecking(struct user_cache cache)
{
    cache_lock(cache.cache);
    cache_open_account(cache, true)->rechecks_until_us = g_get_real_time();
    cache_unlock(cache.cache);
}

void cache_extend_key(uint8_t key[KEY_BYTES], const void *bytes, size_t length)
{
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, KEY_BYTES);
    crypto_generichash_update(&hash, key, KEY_BYTES);
    crypto_generichash_update(&hash, bytes, length);
    crypto_generichash_final(&hash, key, KEY_BYTES);
}
