#include "store/conflicts.h"

int64_t conflicts_add(struct database *db, const struct stored_conflict *conflict,
                      const struct suspect *suspects, size_t count)
{
    int64_t id = database_run(
        db, "INSERT INTO disputes VALUES (NULL, unixepoch(), ?, ?, ?, ?, ?, 0) RETURNING id",
        "issss", (int64_t)conflict->owner, conflict->name, conflict->logic, conflict->reason,
        conflict->file);
    for (size_t i = 0; i < count; i++)
        database_run(db, "INSERT OR IGNORE INTO suspects VALUES (?, ?, ?, ?)", "isss", id,
                     suspects[i].program, suspects[i].version, verdict_name(suspects[i].verdict));
    return id;
}

void conflicts_list(struct database *db, int64_t id,
                    void (*visit)(const struct stored_conflict *conflict, void *data), void *data)
{
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT *, (SELECT group_concat(DISTINCT program || ' ' || version) FROM suspects"
        " WHERE dispute = id) AS names FROM disputes WHERE iif(?1, id = ?1, names NOTNULL)"
        " ORDER BY id",
        "i", id);
    while (database_next(db, rows))
        visit(&(struct stored_conflict){sqlite3_column_int64(rows, 0),
                                        sqlite3_column_int64(rows, 1),
                                        (uint32_t)sqlite3_column_int64(rows, 2),
                                        database_text(rows, 3), database_text(rows, 4),
                                        database_text(rows, 5), database_text(rows, 6),
                                        sqlite3_column_int(rows, 7), database_text(rows, 8)},
              data);
}

void conflicts_settle(struct database *db, int64_t id, enum verdict right)
{
    database_run(db, "DELETE FROM suspects WHERE dispute = ? AND ? IN ('unknown', verdict)", "is",
                 id, verdict_name(right));
    database_run(db, "UPDATE disputes SET settled = 1, file = '' WHERE id = ?", "i", id);
}

GArray *conflicts_quarantines(struct database *db)
{
    GArray *quarantines = g_array_new(FALSE, FALSE, sizeof(struct quarantine));
    sqlite3_stmt *rows = database_query(
        db, "SELECT DISTINCT program, version, logic FROM suspects JOIN disputes ON id = dispute",
        "");
    while (database_next(db, rows)) {
        struct quarantine quarantine = {g_intern_string(database_text(rows, 0)),
                                        g_intern_string(database_text(rows, 1)),
                                        .logic = g_intern_string(database_text(rows, 2))};
        g_array_append_val(quarantines, quarantine);
    }
    return quarantines;
}

void selftests_add(struct database *db, const char *name, const char *version, unsigned answered,
                   unsigned wrong)
{
    database_run(db,
                 "INSERT OR REPLACE INTO vettings VALUES (?, ?, ?, ?, (SELECT ifnull(max(id), 0) "
                 "FROM requests))",
                 "ssii", name, version, (int64_t)answered, (int64_t)wrong);
}

char *selftests_key(const char *name, const char *version)
{
    return g_strconcat(name, " ", version, NULL);
}

char *selftests_summary(unsigned answered, unsigned wrong)
{
    return g_strdup_printf("%u right, %u wrong", answered, wrong);
}

GHashTable *selftests_read(struct database *db)
{
    GHashTable *known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    sqlite3_stmt *rows =
        database_query(db, "SELECT name, version, answered, wrong FROM vettings", "");
    while (database_next(db, rows))
        g_hash_table_insert(known, selftests_key(database_text(rows, 0), database_text(rows, 1)),
                            selftests_summary((unsigned)sqlite3_column_int(rows, 2),
                                              (unsigned)sqlite3_column_int(rows, 3)));
    return known;
}
