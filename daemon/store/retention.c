#include "store/retention.h"

#include <errno.h>

enum { NEWEST_KEPT = 100, ROUNDS = 5 };

#define HIGH_WATER 0.95 /* of the limit */
#define FIRST_PART                                                                                 \
    0.1 /* of the traffic: trimming looks at all of it, so it makes room for much more */

static uint64_t used_bytes(struct database *db)
{
    return (uint64_t)database_run(db,
                                  "SELECT (page_count - freelist_count) * page_size FROM"
                                  " pragma_page_count, pragma_freelist_count, pragma_page_size",
                                  "");
}

uint64_t retention_bytes(struct database *db)
{
    return (uint64_t)database_run(
        db, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", "");
}

static void begin_list(struct database *db)
{
    database_run(db, "CREATE TEMP TABLE IF NOT EXISTS doomed (id INTEGER PRIMARY KEY)", "");
    database_run(db, "DELETE FROM doomed", "");
}

static int64_t drop_listed(struct database *db)
{
    int64_t count = database_run(db, "SELECT count(*) FROM doomed", "");
    if (!count)
        return 0;
    database_run(db, "DELETE FROM runs WHERE request IN doomed", "");
    database_run(db, "DELETE FROM checks WHERE request IN doomed", "");
    database_run(db, "DELETE FROM audits WHERE request IN doomed", "");
    database_run(db, "DELETE FROM requests WHERE id IN doomed", "");
    database_run(db, "DELETE FROM inputs WHERE id NOT IN (SELECT input FROM requests)", "");
    database_run(db, "DELETE FROM graphs WHERE input NOT IN (SELECT id FROM inputs)", "");
    /* The ids of the latest requests may be given out again. */
    database_run(
        db, "UPDATE courses SET since = min(since, (SELECT ifnull(max(id), 0) FROM requests))", "");
    database_run(
        db, "UPDATE vettings SET request = min(request, (SELECT ifnull(max(id), 0) FROM requests))",
        "");
    return count;
}

/* A request's age counts for less the more it can teach: so audits outlive races, and races outlive
 * cached answers and easy checks, but nothing old keeps out the new for good. */
static void drop_least_useful(struct database *db, double part)
{
    begin_list(db);
    database_run(
        db,
        "WITH traffic AS (SELECT id, planned, (SELECT max(id) FROM requests) - id AS age"
        "  FROM requests WHERE dataset IS NULL ORDER BY id DESC LIMIT -1 OFFSET ?)"
        " INSERT INTO doomed SELECT id FROM traffic ORDER BY age / CASE"
        "  WHEN id IN (SELECT request FROM checks WHERE verdict = 'conflict') THEN 1000.0"
        "  WHEN EXISTS (SELECT 1 FROM audits WHERE request = traffic.id) THEN 100.0"
        "  WHEN planned AND EXISTS (SELECT 1 FROM runs WHERE request = traffic.id) THEN 10.0"
        "  ELSE 1.0 END DESC LIMIT (SELECT CAST(count(*) * ? AS INTEGER) + 1 FROM traffic)",
        "id", (int64_t)NEWEST_KEPT, part);
    drop_listed(db);
}

bool retention_trim(struct database *db, uint64_t max_bytes)
{
    double most = (double)max_bytes;
    if ((double)retention_bytes(db) <= HIGH_WATER * most)
        return true;
    for (int round = 0; round < ROUNDS && (double)used_bytes(db) > HIGH_WATER * most; round++)
        drop_least_useful(db, FIRST_PART * (1 << round));
    database_run(db, "PRAGMA incremental_vacuum", "");
    return retention_bytes(db) <= max_bytes;
}

int retention_drop_dataset(struct database *db, const char *name, struct error *error)
{
    int64_t id = database_run(db, "DELETE FROM datasets WHERE name = ? RETURNING id", "s", name);
    if (!id)
        return error_set(error, -ENOENT, "there is no data set %.200s; `vselctl status` lists them",
                         name);
    begin_list(db);
    database_run(db, "INSERT INTO doomed SELECT id FROM requests WHERE dataset = ?", "i", id);
    int64_t dropped = drop_listed(db);
    database_run(db, "PRAGMA incremental_vacuum", "");
    return (int)dropped;
}
