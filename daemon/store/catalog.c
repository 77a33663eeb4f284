#include "store/catalog.h"

void catalog_models(struct database *db, int64_t which,
                    void (*visit)(const struct model_entry *entry, void *data), void *data)
{
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT id, created, file, method, dataset, instances, imported, active, kind"
        " FROM models WHERE ?1 IN (0, id) OR (?1 < 0 AND active) ORDER BY id",
        "i", which);
    while (database_next(db, rows)) {
        struct model_entry entry = {
            .id = sqlite3_column_int64(rows, 0),
            .created = sqlite3_column_int64(rows, 1),
            .file = database_text(rows, 2),
            .method = database_text(rows, 3),
            .dataset = database_text(rows, 4),
            .instances = (uint32_t)sqlite3_column_int64(rows, 5),
            .imported = sqlite3_column_int(rows, 6),
            .active = sqlite3_column_int(rows, 7),
            .kind = database_text(rows, 8),
        };
        visit(&entry, data);
    }
}

int64_t catalog_add_model(struct database *db, const struct model_entry *entry)
{
    return database_run(
        db,
        "INSERT INTO models (created, file, method, dataset, instances, imported, kind)"
        " VALUES (unixepoch(), ?, ?, ?, ?, ?, ?) RETURNING id",
        "sssiis", entry->file, entry->method, entry->dataset, (int64_t)entry->instances,
        (int64_t)entry->imported, entry->kind);
}

void catalog_activate_model(struct database *db, int64_t id)
{
    database_run(db,
                 "UPDATE models SET active = (id = ?1)"
                 " WHERE ?1 = 0 OR kind = (SELECT kind FROM models WHERE id = ?1)",
                 "i", id);
}

static void read_runs(struct database *db, struct history_entry *entry)
{
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT name, version, status, trusted, cpu_s, wall_s, peak_bytes FROM runs"
        " JOIN solvers ON solvers.id = solver WHERE request = ? AND position = ? ORDER BY runs.id",
        "ii", entry->request, (int64_t)entry->position);
    while (database_next(db, rows)) {
        int status = run_status_parse(database_text(rows, 2));
        struct run run = {
            .solver = g_intern_string(database_text(rows, 0)),
            .version = g_intern_string(database_text(rows, 1)),
            .status = status < 0 ? RUN_UNKNOWN : (enum run_status)status,
            .trusted = sqlite3_column_int(rows, 3),
            .cpu_s = sqlite3_column_double(rows, 4),
            .wall_s = sqlite3_column_double(rows, 5),
            .peak_bytes = (uint64_t)sqlite3_column_int64(rows, 6),
        };
        g_array_append_val(entry->check.runs, run);
    }
}

void catalog_history(struct database *db, uint32_t limit, bool conflicts_only, const char *label,
                     void (*visit)(const struct history_entry *entry, void *data), void *data)
{
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT * FROM (SELECT request, position, created, model, purpose, name, logic, verdict,"
        " solver, wall_s, label, cached FROM checks JOIN requests ON requests.id = request"
        " JOIN inputs ON inputs.id = input WHERE iif(?, verdict = 'conflict', purpose != 'import')"
        " AND ? IN ('', label)"
        " ORDER BY request DESC, position DESC LIMIT ?) ORDER BY request, position",
        "isi", (int64_t)conflicts_only, label, (int64_t)limit);
    while (database_next(db, rows)) {
        struct history_entry entry = {
            .request = sqlite3_column_int64(rows, 0),
            .position = (uint32_t)sqlite3_column_int64(rows, 1),
            .created = sqlite3_column_int64(rows, 2),
            .model = sqlite3_column_int64(rows, 3),
            .purpose = database_text(rows, 4),
            .name = database_text(rows, 5),
            .logic = database_text(rows, 6),
            .label = database_text(rows, 10),
        };
        int verdict = verdict_parse(database_text(rows, 7));
        check_init(&entry.check);
        entry.check.verdict = verdict < 0 ? VERDICT_UNKNOWN : (enum verdict)verdict;
        entry.check.solver = g_intern_string(database_text(rows, 8));
        entry.check.wall_s = sqlite3_column_double(rows, 9);
        entry.check.cached = sqlite3_column_int(rows, 11);
        read_runs(db, &entry);
        visit(&entry, data);
        check_done(&entry.check);
    }
}

void catalog_winners(struct database *db, const char *label,
                     void (*visit)(const struct winner_entry *entry, void *data), void *data)
{
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT label, solver, count(*) AS wins, sum(cached), sum(wall_s) FROM requests"
        " JOIN checks ON request = requests.id WHERE purpose = 'solve' AND ? IN ('', label)"
        " GROUP BY label, solver ORDER BY label, wins DESC, solver",
        "s", label);
    while (database_next(db, rows)) {
        struct winner_entry entry = {
            database_text(rows, 0), database_text(rows, 1), (uint64_t)sqlite3_column_int64(rows, 2),
            (uint64_t)sqlite3_column_int64(rows, 3), sqlite3_column_double(rows, 4)};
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

struct log_totals catalog_totals(struct database *db)
{
    return (struct log_totals){
        .requests = database_run(db, "SELECT count(*) FROM requests", ""),
        .conflicts = database_run(db, "SELECT count(*) FROM checks WHERE verdict = 'conflict'", ""),
    };
}
