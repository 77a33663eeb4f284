#include "store/catalog.h"

#include "store/record.h"

void catalog_selectors(struct database *db, int64_t which,
                       void (*visit)(const struct selector_entry *entry, void *data), void *data)
{
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT id, created, file, method, dataset, instances, imported, active, kind, automatic"
        " FROM models WHERE ? IN (0, id) ORDER BY id",
        "i", which);
    while (database_next(db, rows)) {
        struct selector_entry entry = {
            .id = sqlite3_column_int64(rows, 0),
            .created = sqlite3_column_int64(rows, 1),
            .file = database_text(rows, 2),
            .method = database_text(rows, 3),
            .dataset = database_text(rows, 4),
            .instances = (uint32_t)sqlite3_column_int64(rows, 5),
            .imported = sqlite3_column_int(rows, 6),
            .active = sqlite3_column_int(rows, 7),
            .kind = database_text(rows, 8),
            .automatic = sqlite3_column_int(rows, 9),
        };
        visit(&entry, data);
    }
}

int64_t catalog_add_selector(struct database *db, const struct selector_entry *entry)
{
    return database_run(
        db,
        "INSERT INTO models (created, file, method, dataset, instances, imported, kind, automatic)"
        " VALUES (unixepoch(), ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        "sssiisi", entry->file, entry->method, entry->dataset, (int64_t)entry->instances,
        (int64_t)entry->imported, entry->kind, (int64_t)entry->automatic);
}

char *catalog_selector_file(struct database *db, int64_t id)
{
    char *file = NULL;
    sqlite3_stmt *rows = database_query(db, "SELECT file FROM models WHERE id = ?", "i", id);
    while (database_next(db, rows))
        file = g_strdup(database_text(rows, 0));
    return file;
}

bool catalog_has_selector_file(struct database *db, const char *file)
{
    return database_run(db, "SELECT 1 FROM models WHERE file = ?", "s", file);
}

void catalog_history(struct database *db, int64_t owner, uint32_t limit, bool conflicts_only,
                     const char *label,
                     void (*visit)(const struct history_entry *entry, void *data), void *data)
{
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT * FROM (SELECT request, position, created, model, purpose, name, logic, verdict,"
        " solver, wall_s, label, cached, owner FROM checks JOIN requests ON requests.id = request"
        " JOIN inputs ON inputs.id = input WHERE iif(?, verdict = 'conflict', purpose != 'import')"
        " AND ? IN ('', label) AND ? IN (-1, owner)"
        " ORDER BY request DESC, position DESC LIMIT ?) ORDER BY request, position",
        "isii", (int64_t)conflicts_only, label, owner, (int64_t)limit);
    while (database_next(db, rows)) {
        struct history_entry entry = {
            .request = sqlite3_column_int64(rows, 0),
            .position = (uint32_t)sqlite3_column_int64(rows, 1),
            .owner = (uint32_t)sqlite3_column_int64(rows, 12),
            .created = sqlite3_column_int64(rows, 2),
            .selector = sqlite3_column_int64(rows, 3),
            .purpose = database_text(rows, 4),
            .name = database_text(rows, 5),
            .logic = database_text(rows, 6),
            .label = database_text(rows, 10),
        };
        int verdict = verdict_parse(database_text(rows, 7));
        check_result_init(&entry.check);
        entry.check.verdict = verdict < 0 ? VERDICT_UNKNOWN : (enum verdict)verdict;
        entry.check.solver = g_intern_string(database_text(rows, 8));
        entry.check.wall_s = sqlite3_column_double(rows, 9);
        entry.check.cached = sqlite3_column_int(rows, 11);
        record_read_runs(db, entry.request, entry.position, entry.check.runs);
        visit(&entry, data);
        check_result_done(&entry.check);
    }
}

void catalog_winners(struct database *db, int64_t owner, const char *label,
                     void (*visit)(const struct winner_entry *entry, void *data), void *data)
{
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT label, solver, count(*) AS wins, sum(cached), sum(wall_s), sum(saved_s)"
        " FROM requests JOIN checks ON request = requests.id WHERE purpose = 'solve' AND ? IN ('', "
        "label)"
        " AND ? IN (-1, owner) GROUP BY label, solver ORDER BY label, wins DESC, solver",
        "si", label, owner);
    while (database_next(db, rows)) {
        struct winner_entry entry = {database_text(rows, 0),
                                     database_text(rows, 1),
                                     (uint64_t)sqlite3_column_int64(rows, 2),
                                     (uint64_t)sqlite3_column_int64(rows, 3),
                                     sqlite3_column_double(rows, 4),
                                     sqlite3_column_double(rows, 5)};
        visit(&entry, data);
    }
}

void catalog_datasets(struct database *db,
                      void (*visit)(const struct dataset_entry *entry, void *data), void *data)
{
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT name, imported, (SELECT count(*) FROM requests WHERE dataset = datasets.id)"
        " FROM datasets ORDER BY name",
        "");
    while (database_next(db, rows)) {
        struct dataset_entry entry = {database_text(rows, 0), sqlite3_column_int(rows, 1),
                                      (uint32_t)sqlite3_column_int64(rows, 2)};
        visit(&entry, data);
    }
}

GPtrArray *catalog_collected(struct database *db, const char *dataset, const char *name,
                             const uint8_t *fingerprint, GArray *checks)
{
    GPtrArray *logics = g_ptr_array_new_with_free_func(g_free);
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT requests.id, logic FROM requests JOIN inputs ON inputs.id = input WHERE dataset ="
        " (SELECT id FROM datasets WHERE name = ?) AND name = ? AND fingerprint = ? ORDER BY 1",
        "ssb", dataset, name, fingerprint, (size_t)KEY_BYTES);
    while (database_next(db, rows)) {
        record_read_checks(db, sqlite3_column_int64(rows, 0), checks);
        while (logics->len < checks->len)
            g_ptr_array_add(logics, g_strdup(database_text(rows, 1)));
    }
    return logics;
}

struct log_totals catalog_totals(struct database *db)
{
    return (struct log_totals){
        .requests = database_run(db, "SELECT count(*) FROM requests", ""),
        .conflicts = database_run(db, "SELECT count(*) FROM checks WHERE verdict = 'conflict'", ""),
    };
}

bool catalog_inputs(struct database *db, const char *dataset,
                    void (*visit)(const char *name, const char *family, void *data), void *data)
{
    sqlite3_stmt *rows =
        database_query(db,
                       "SELECT DISTINCT requests.name, family FROM requests JOIN datasets ON "
                       "datasets.id = dataset WHERE datasets.name = ? AND NOT imported",
                       "s", dataset);
    bool has_any = false;
    for (; database_next(db, rows); has_any = true)
        visit(database_text(rows, 0), database_text(rows, 1), data);
    return has_any;
}
