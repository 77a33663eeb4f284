#include "store/store.h"

#include "store/salvage.h"

enum { MAX_BATCH = 256, LOCK_PATIENCE_MS = 2000 };

struct job {
    store_work work; /* NULL ends the thread */
    store_done done;
    void *data;
    int result;
    struct error error;
};

struct store {
    struct database db;
    GThread *thread;
    GAsyncQueue *waiting, *finished;
    uv_async_t wake;
    gint locked;
    unsigned holds;
    uv_idle_t closer; /* never started; closing it leads back here from the loop */

    const char *state_dir; /* NULL unless it is watched */
    struct job replaced;   /* a pattern for the notice */
};

static void run_job(struct database *db, struct job *job)
{
    database_run(db, "SAVEPOINT job", "");
    int r = job->work(db, job->data, &job->error);
    int failure = database_result(db, &job->error);
    job->result = failure < 0 ? failure : r;
    if (job->result < 0)
        database_run(db, "ROLLBACK TO job", "");
    database_run(db, "RELEASE job", "");
}

/* While another program holds the lock, jobs that read still work, and those that write fail at
 * once. Only the first batch waits for it, or jobs would pile up. */
static void begin(struct store *store)
{
    struct database *db = &store->db;
    sqlite3_busy_timeout(db->sqlite, store_is_locked(store) ? 0 : LOCK_PATIENCE_MS);
    database_run(db, "BEGIN IMMEDIATE", "");
    g_atomic_int_set(&store->locked, db->failure && sqlite3_errcode(db->sqlite) == SQLITE_BUSY);
    sqlite3_busy_timeout(db->sqlite, 0);
    if (database_result(db, &(struct error){""}) < 0)
        database_run(db, "BEGIN", "");
}

static void run_batch(struct store *store, struct job **jobs, size_t count)
{
    struct database *db = &store->db;
    begin(store);
    for (size_t i = 0; i < count; i++) {
        /* Some failures, such as a full disk, end the whole transaction. */
        if (sqlite3_get_autocommit(db->sqlite))
            break;
        run_job(db, jobs[i]);
    }
    database_run(db, "COMMIT", "");

    struct error error;
    int r = database_result(db, &error);
    if (r == 0)
        return;
    sqlite3_exec(db->sqlite, "ROLLBACK", NULL, NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        if (jobs[i]->result == 0) {
            jobs[i]->result = r;
            jobs[i]->error = error;
        }
    }
}

static void replace_if_damaged(struct store *store)
{
    if (!store->state_dir || !store->db.damage)
        return;
    struct job *notice = g_memdup2(&store->replaced, sizeof *notice);
    notice->result = salvage_replace(&store->db, store->state_dir, &notice->error);
    g_async_queue_push(store->finished, notice);
}

static void *run_thread(void *data)
{
    struct store *store = data;
    for (;;) {
        struct job *jobs[MAX_BATCH];
        size_t count = 0;
        struct job *job = g_async_queue_pop(store->waiting);
        while (job && job->work) {
            jobs[count++] = job;
            job = count < MAX_BATCH ? g_async_queue_try_pop(store->waiting) : NULL;
        }
        run_batch(store, jobs, count);
        replace_if_damaged(store);
        for (size_t i = 0; i < count; i++)
            g_async_queue_push(store->finished, jobs[i]);
        uv_async_send(&store->wake);
        if (job) {
            g_free(job);
            return NULL;
        }
    }
}

static void on_wake(uv_async_t *wake)
{
    struct store *store = wake->data;
    for (struct job *job; (job = g_async_queue_try_pop(store->finished)); g_free(job))
        job->done(job->data, job->result, &job->error);
}

struct store *store_start(uv_loop_t *loop, struct database db)
{
    struct store *store = g_new(struct store, 1);
    *store = (struct store){db, .waiting = g_async_queue_new(), .finished = g_async_queue_new(),
                            .holds = 1};
    uv_idle_init(loop, &store->closer);
    store->closer.data = store;
    uv_async_init(loop, &store->wake, on_wake);
    store->wake.data = store;
    store->thread = g_thread_new("store", run_thread, store);
    return store;
}

void store_watch(struct store *store, const char *state_dir, store_done on_replaced, void *data)
{
    store->state_dir = state_dir;
    store->replaced = (struct job){.done = on_replaced, .data = data};
}

void store_submit(struct store *store, store_work work, store_done done, void *data)
{
    struct job *job = g_new(struct job, 1);
    *job = (struct job){.work = work, .done = done, .data = data};
    g_async_queue_push(store->waiting, job);
}

bool store_is_locked(struct store *store)
{
    return g_atomic_int_get(&store->locked);
}

static void on_closed(uv_handle_t *wake)
{
    struct store *store = wake->data;
    g_async_queue_unref(store->waiting);
    g_async_queue_unref(store->finished);
    g_free(store);
}

static void finish(uv_handle_t *closer)
{
    struct store *store = closer->data;
    store_submit(store, NULL, NULL, NULL);
    g_thread_join(store->thread);
    on_wake(&store->wake);
    database_close(&store->db);
    uv_close((uv_handle_t *)&store->wake, on_closed);
}

void store_hold(struct store *store)
{
    store->holds++;
}

/* The last hold may be released inside a job's `done`, where the thread cannot be waited for. */
void store_release(struct store *store)
{
    if (--store->holds == 0)
        uv_close((uv_handle_t *)&store->closer, finish);
}

bool store_is_closing(const struct store *store)
{
    return store->holds == 0;
}
