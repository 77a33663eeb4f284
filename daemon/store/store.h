/* The thread that owns the database, so that the loop never waits for the disk. Jobs run in the
 * order given, and those that wait together share one commit. */
#pragma once

#include "store/database.h"

#include <uv.h>

struct store;

/* Runs on the store's thread. If it or the database fails, nothing that it wrote is kept. */
typedef int (*store_work)(struct database *db, void *data, struct error *error);

/* Runs on the loop, after the commit. */
typedef void (*store_done)(void *data, int result, const struct error *error);

/* Takes over the open database. */
struct store *store_start(uv_loop_t *loop, struct database db);
void store_submit(struct store *store, store_work work, store_done done, void *data);

/* Whether another program held the database's lock when the last jobs ran. */
bool store_is_locked(struct store *store);

/* Finishes every job, then frees the store. Nothing may be submitted after this call. */
void store_close(struct store *store);
