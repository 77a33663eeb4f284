/* Opens, commits and replaces the cache's file. */
#include "cache/cache_internal.h"

#include "base/clock.h"
#include "base/log.h"
#include "cache/schema.h"

#include <unistd.h>

#define APPLICATION_ID 0x76736368 /* "vsch" */

/* The exclusive lock spares each transaction its system calls. */
#define PRAGMAS                                                                                    \
    "PRAGMA locking_mode = EXCLUSIVE; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;"       \
    " PRAGMA synchronous = OFF; PRAGMA journal_size_limit = 4194304; PRAGMA cache_size = -4096;"

static char *void_name(const char *solver, const char *logic)
{
    return g_strconcat(solver, " ", logic, NULL);
}

static void note_void(struct cache *cache, const char *name, int64_t until_us)
{
    const int64_t *known_us = g_hash_table_lookup(cache->voids, name);
    if (!known_us || *known_us < until_us)
        g_hash_table_replace(cache->voids, g_strdup(name), g_memdup2(&until_us, sizeof until_us));
}

static void write_void(void *name, void *until_us, void *db)
{
    database_run(db, "REPLACE INTO voids VALUES (?, ?)", "si", name, *(int64_t *)until_us);
}

static void read_tables(struct cache *cache)
{
    struct database *db = &cache->db;
    sqlite3_stmt *rows = database_query(db, "SELECT bytes FROM salt", "");
    while (database_next(db, rows))
        if (sqlite3_column_bytes(rows, 0) == sizeof cache->salt)
            memcpy(cache->salt, sqlite3_column_blob(rows, 0), sizeof cache->salt);
    rows = database_query(db, "SELECT name, until_us FROM voids", "");
    while (database_next(db, rows))
        note_void(cache, database_text(rows, 0), sqlite3_column_int64(rows, 1));
}

static void open_file(struct cache *cache)
{
    struct database *db = &cache->db;
    database_connect(db, cache->path, true);
    database_execute(db, "PRAGMA locking_mode = EXCLUSIVE");
    bool is_new = !database_run(db, "SELECT count(*) FROM sqlite_schema", "");
    if (!is_new && (database_run(db, "PRAGMA application_id", "") != APPLICATION_ID ||
                    database_run(db, "PRAGMA user_version", "") != CACHE_FORMAT))
        database_fail(db, "it is not a cache of this version of vsel", true);
    database_execute(db, PRAGMAS "BEGIN");
    g_autofree char *creation =
        g_strdup_printf(CACHE_SCHEMA "PRAGMA application_id = %d; PRAGMA user_version = %d",
                        APPLICATION_ID, CACHE_FORMAT);
    if (is_new)
        database_execute(db, creation);
    cache->is_changed = is_new;
    read_tables(cache);
}

static void note_trouble(struct cache *cache, char **trouble, const char *why,
                         const char *consequence)
{
    g_autofree char *message =
        g_strdup_printf("the cache %s cannot be used (%s), so %s", cache->path, why, consequence);
    if (g_strcmp0(message, *trouble) != 0)
        log_line("%s", message);
    g_free(*trouble);
    *trouble = g_steal_pointer(&message);
}

/* What has not been committed is lost, except for the voids. */
static void reopen(struct cache *cache, bool empties)
{
    g_autofree char *log = g_strconcat(cache->path, "-wal", NULL);
    database_close(&cache->db);
    g_hash_table_remove_all(cache->accounts);
    if (empties) {
        unlink(cache->path);
        unlink(log);
    }
    open_file(cache);
    g_hash_table_foreach(cache->voids, write_void, &cache->db);
    cache->is_changed = true;
}

static bool may_pass(int code)
{
    return code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN ||
           code == SQLITE_READONLY || code == SQLITE_BUSY || code == SQLITE_NOMEM;
}

/* After a failure that may pass, the database does nothing until the next commit opens it again. */
static void deal_with_failure(struct cache *cache)
{
    const struct database *db = &cache->db;
    if (db->failure && !may_pass(db->code)) {
        note_trouble(cache, &cache->damage, db->damage ? db->damage : sqlite3_errstr(db->code),
                     "it starts again empty");
        reopen(cache, true);
    }
    if (db->failure)
        note_trouble(cache, &cache->outage, sqlite3_errstr(db->code), "nothing is reused for now");
}

void cache_lock(struct cache *cache)
{
    g_mutex_lock(&cache->lock);
}

void cache_unlock(struct cache *cache)
{
    deal_with_failure(cache);
    g_mutex_unlock(&cache->lock);
}

struct cache *cache_open(const char *path)
{
    struct cache *cache = g_new(struct cache, 1);
    *cache =
        (struct cache){.path = g_strdup(path ? path : ":memory:"),
                       .accounts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       .voids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_mutex_init(&cache->lock);
    open_file(cache);
    deal_with_failure(cache);
    return cache;
}

struct cache_account *cache_open_account(struct user_cache cache, bool changes)
{
    struct database *db = &cache.cache->db;
    struct open_account *open =
        g_hash_table_lookup(cache.cache->accounts, GUINT_TO_POINTER(cache.user));
    if (!open) {
        open = g_new0(struct open_account, 1);
        g_hash_table_insert(cache.cache->accounts, GUINT_TO_POINTER(cache.user), open);
        sqlite3_stmt *rows = database_query(db, "SELECT account FROM accounts WHERE user = ?", "i",
                                            (int64_t)cache.user);
        while (database_next(db, rows))
            if (sqlite3_column_bytes(rows, 0) == sizeof open->account)
                memcpy(&open->account, sqlite3_column_blob(rows, 0), sizeof open->account);
    }
    open->is_changed |= changes;
    cache.cache->is_changed |= changes;
    return &open->account;
}

static void write_account(void *user, void *account, void *db)
{
    struct open_account *open = account;
    if (open->is_changed)
        database_run(db, "REPLACE INTO accounts VALUES (?, ?)", "ib",
                     (int64_t)GPOINTER_TO_UINT(user), &open->account, sizeof open->account);
    open->is_changed = false;
}

void cache_write_out(struct cache *cache)
{
    if (cache->db.failure)
        reopen(cache, false);
    g_hash_table_foreach(cache->accounts, write_account, &cache->db);
    database_run(&cache->db, "COMMIT", "");
    database_run(&cache->db, "BEGIN", "");
    if (!cache->db.failure)
        g_clear_pointer(&cache->outage, g_free);
    cache->is_changed = false;
    cache->committed_s = clock_now_s();
}

void cache_commit(struct cache *cache, double interval_s)
{
    if (interval_s <= 0)
        cache_lock(cache);
    else if (!g_mutex_trylock(&cache->lock))
        return;
    if ((cache->is_changed || cache->db.failure) &&
        clock_now_s() >= cache->committed_s + interval_s)
        cache_write_out(cache);
    cache_unlock(cache);
}

void cache_close(struct cache *cache)
{
    cache_commit(cache, 0);
    database_close(&cache->db);
    g_hash_table_unref(cache->accounts);
    g_hash_table_unref(cache->voids);
    g_mutex_clear(&cache->lock);
    g_free(cache->damage);
    g_free(cache->outage);
    g_free(cache->path);
    g_free(cache);
}

char *cache_trouble(struct cache *cache)
{
    cache_commit(cache, 0);
    cache_lock(cache);
    char *trouble = g_strdup(cache->outage ? cache->outage : cache->damage);
    cache_unlock(cache);
    return trouble;
}

void cache_void(struct cache *cache, const char *solver, const char *logic)
{
    int64_t now_us = g_get_real_time();
    g_autofree char *name = void_name(solver, logic);
    cache_lock(cache);
    note_void(cache, name, now_us);
    write_void(name, &now_us, &cache->db);
    cache_write_out(cache);
    cache_unlock(cache);
}

bool cache_is_void(struct cache *cache, const Cached__Entry *entry)
{
    bool is_void = false;
    cache_lock(cache);
    for (size_t i = 0; g_hash_table_size(cache->voids) && i < 2 * entry->n_authors; i++) {
        g_autofree char *name = void_name(entry->authors[i / 2]->solver, i % 2 ? entry->logic : "");
        const int64_t *until_us = g_hash_table_lookup(cache->voids, name);
        is_void |= until_us && entry->made_at_us <= *until_us;
    }
    cache_unlock(cache);
    return is_void;
}
