#include "online/owed_audits.h"

enum { MAX_OWED = 5000 };

static guint hash_audit(const void *audit)
{
    guint hash;
    memcpy(&hash, ((const struct owed_audit *)audit)->key, sizeof hash);
    return hash;
}

static gboolean is_same_audit(const void *one, const void *other)
{
    const struct owed_audit *a = one, *b = other;
    return a->owner == b->owner && memcmp(a->key, b->key, KEY_BYTES) == 0;
}

/* Inputs that never come again must not keep newer audits out for good. */
void owed_audits_add(GHashTable *owed, const struct owed_audit *audit)
{
    if (g_hash_table_size(owed) >= MAX_OWED)
        g_hash_table_remove_all(owed);
    g_hash_table_add(owed, g_memdup2(audit, sizeof *audit));
}

struct owed_audit *owed_audits_take(GHashTable *owed, uint32_t owner, const uint8_t key[KEY_BYTES])
{
    struct owed_audit wanted = {.owner = owner};
    void *found = NULL;
    memcpy(wanted.key, key, KEY_BYTES);
    g_hash_table_steal_extended(owed, &wanted, &found, NULL);
    return found;
}

static void read_row(GHashTable *owed, sqlite3_stmt *row)
{
    int aim = sqlite3_column_int(row, 3), status = run_status_parse(database_text(row, 10));
    if (sqlite3_column_bytes(row, 0) != RECORD_UID_BYTES ||
        sqlite3_column_bytes(row, 2) != KEY_BYTES || aim <= AUDIT_NONE || aim > AUDIT_UNIFORM ||
        status < 0)
        return;
    const char *solver = database_text(row, 11);
    double wall_s = sqlite3_column_double(row, 13), limit_s = sqlite3_column_double(row, 9);
    struct owed_audit audit = {
        (uint32_t)sqlite3_column_int64(row, 1),
        .order = {(enum audit_aim)aim, sqlite3_column_double(row, 4), sqlite3_column_double(row, 5),
                  sqlite3_column_double(row, 6), .least_s = sqlite3_column_double(row, 7)},
        .race = {*solver && wall_s <= limit_s, wall_s, limit_s,
                 .lanes = (size_t)MAX(sqlite3_column_int(row, 8), 1)},
        .winner = {*solver ? g_intern_string(solver) : NULL,
                   g_intern_string(database_text(row, 12)), (enum run_status)status, true, wall_s,
                   .wall_s = wall_s}};
    memcpy(audit.uid, sqlite3_column_blob(row, 0), sizeof audit.uid);
    memcpy(audit.key, sqlite3_column_blob(row, 2), sizeof audit.key);
    owed_audits_add(owed, &audit);
}

GHashTable *owed_audits_read(struct database *db)
{
    GHashTable *owed = g_hash_table_new_full(hash_audit, is_same_audit, g_free, NULL);
    for (sqlite3_stmt *rows = database_query(db, "SELECT * FROM owed_audits", "");
         database_next(db, rows);)
        read_row(owed, rows);
    return owed;
}

static void write_row(void *owed, void *same, void *db)
{
    (void)same;
    const struct owed_audit *audit = owed;
    const struct run *winner = &audit->winner;
    database_run(db, "INSERT INTO owed_audits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 "bibiddddidsssd", audit->uid, sizeof audit->uid, (int64_t)audit->owner, audit->key,
                 sizeof audit->key, (int64_t)audit->order.aim, audit->order.probability,
                 audit->order.uniform_probability, audit->order.launch_probability,
                 audit->order.least_s, (int64_t)audit->race.lanes, audit->race.limit_s,
                 run_status_name(winner->status), winner->solver ? winner->solver : "",
                 winner->solver ? winner->version : "", audit->race.wall_s);
}

void owed_audits_write(struct database *db, GHashTable *owed)
{
    database_run(db, "DELETE FROM owed_audits", "");
    g_hash_table_foreach(owed, write_row, db);
}
