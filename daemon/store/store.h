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

/* Takes over the open database. The caller has one hold on the store. */
struct store *store_start(uv_loop_t *loop, struct database db);

/* From now on, a database that turns out to be damaged is replaced as in store/salvage.h. The job
 * that found the damage fails. `on_replaced` runs on the loop. Call this before the first job. */
void store_watch(struct store *store, const char *state_dir, store_done on_replaced, void *data);

void store_submit(struct store *store, store_work work, store_done done, void *data);

/* Whether another program held the database's lock when the last jobs ran. */
bool store_is_locked(struct store *store);

/* Work that will submit jobs later takes a hold. When the last hold is released, the store finishes
 * its jobs and frees itself, on the loop. Nothing may be submitted after that. */
void store_hold(struct store *store);
void store_release(struct store *store);
bool store_is_closing(const struct store *store);
