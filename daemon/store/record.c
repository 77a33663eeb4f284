#include "store/record.h"

#include <errno.h>
#include <sodium.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN); /* features are stored as they lie in memory */

static const char *const purpose_names[] = {
    [PURPOSE_SOLVE] = "solve", [PURPOSE_COLLECT] = "collect", [PURPOSE_IMPORT] = "import"};

int purpose_parse(const char *name)
{
    for (int purpose = 0; purpose < (int)G_N_ELEMENTS(purpose_names); purpose++)
        if (g_str_equal(name, purpose_names[purpose]))
            return purpose;
    return -EINVAL;
}

struct record *record_new(enum purpose purpose, uint32_t owner, const char *name,
                          const char *family, const char *label)
{
    struct record *record = g_new(struct record, 1);
    *record = (struct record){
        .purpose = purpose,
        .owner = owner,
        .name = g_utf8_make_valid(name, -1),
        .family = g_utf8_make_valid(family, -1),
        .label = g_utf8_make_valid(label, -1),
        .planned = true,
        .checks = check_results_new(),
    };
    /* The time comes first, so that the index grows at its end. */
    int64_t now = g_get_real_time();
    record->created = now / G_USEC_PER_SEC;
    memcpy(record->uid, &(int64_t){GINT64_TO_BE(now)}, sizeof now);
    randombytes_buf(record->uid + sizeof now, sizeof record->uid - sizeof now);
    return record;
}

void record_free(struct record *record)
{
    if (!record)
        return;
    g_free(record->name);
    g_free(record->family);
    g_free(record->label);
    g_free(record->dataset);
    g_free(record->logic);
    g_free(record->features);
    g_clear_pointer(&record->graph, g_bytes_unref);
    g_clear_pointer(&record->table_names, g_ref_string_release);
    g_array_unref(record->checks);
    g_free(record);
}

int record_check_dataset(struct database *db, const char *name, bool imported, struct error *error)
{
    if (database_run(db, "SELECT 1 FROM datasets WHERE name = ? AND imported != ?", "si", name,
                     (int64_t)imported))
        return error_set(error, -EINVAL, "the data set %s holds %s runs; choose another name", name,
                         imported ? "this machine's" : "imported");
    return 0;
}

static int64_t write_input(struct database *db, const struct record *record)
{
    g_autofree char *names = record->table_names ? g_strdup(record->table_names)
                                                 : g_strjoinv("\n", (char **)record->feature_names);
    int64_t set = database_run(db, "SELECT id FROM feature_sets WHERE names = ?", "s", names);
    if (!set)
        set = database_run(db, "INSERT INTO feature_sets (names) VALUES (?) RETURNING id", "s",
                           names);
    size_t size = record->feature_count * sizeof *record->features;
    return database_run(
        db,
        "INSERT INTO inputs (kind, hash, logic, bytes, feature_set, features, features_s)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE"
        " SET logic = ?3, feature_set = ?5, features = ?6, features_s = ?7 RETURNING id",
        "sbsiibd", kind_name(record->kind), record->hash, sizeof record->hash, record->logic,
        (int64_t)record->bytes, set, record->features, size, record->features_s);
}

void record_write_graph(struct database *db, int64_t input, GBytes *graph, double graph_s)
{
    database_run(db, "INSERT OR REPLACE INTO graphs VALUES (?, ?, ?)", "idb", input, graph_s,
                 g_bytes_get_data(graph, NULL), g_bytes_get_size(graph));
}

static int64_t write_request(struct database *db, const struct record *record, int64_t dataset)
{
    int64_t input = write_input(db, record);
    if (record->graph)
        record_write_graph(db, input, record->graph, record->graph_s);
    if (record->purpose == PURPOSE_IMPORT && record->kind != KIND_C) /* it has only one limit */
        database_run(db,
                     "UPDATE requests SET limit_s = ? WHERE dataset = ? AND name = ? AND input = ?",
                     "disi", record->limit_s, dataset, record->name, input);
    return database_run(
        db,
        "INSERT INTO requests (created, purpose, owner, input, name, dataset, family, expected,"
        " limit_s, cores, model, label, planned, untimed, fold, presolved, uid, fingerprint)"
        " VALUES (?16, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?17,"
        " nullif(?18, zeroblob(32)))"
        " ON CONFLICT DO UPDATE SET created = ?16, family = ?6, limit_s = ?8,"
        " uid = ?17, fingerprint = excluded.fingerprint,"
        " untimed = ?13, fold = iif(?14, ?14, fold), presolved = ?15,"
        " expected = iif(?7 = 'unknown', expected, ?7) RETURNING id",
        "siiskssdiksiiiiibb", purpose_names[record->purpose], (int64_t)record->owner, input,
        record->name, dataset, record->family, verdict_name(record->expected), record->limit_s,
        (int64_t)record->cores, record->selector, record->label, (int64_t)record->planned,
        (int64_t)record->untimed, (int64_t)record->fold, (int64_t)record->presolved,
        record->created, record->uid, sizeof record->uid, record->fingerprint,
        sizeof record->fingerprint);
}

int64_t record_find_solver(struct database *db, struct configuration_id id, bool imported)
{
    return database_run(db,
                        "SELECT id FROM solvers WHERE name = ? AND version = ? AND imported = ?"
                        " AND ifnull(flags = ?, 1) ORDER BY flags ISNULL, id DESC LIMIT 1",
                        "ssis", id.name, id.version, (int64_t)imported, id.flags);
}

void record_adopt_flags(struct database *db, const struct config *config)
{
    sqlite3_stmt *rows = database_query(
        db, "SELECT id, name, version FROM solvers WHERE flags ISNULL AND NOT imported", "");
    while (database_next(db, rows)) {
        const struct configuration *installed = configuration_find(config, database_text(rows, 1));
        if (installed && g_strcmp0(installed->solver->version, database_text(rows, 2)) == 0)
            database_run(db, "UPDATE OR IGNORE solvers SET flags = ? WHERE id = ?", "si",
                         installed->all_flags, (int64_t)sqlite3_column_int64(rows, 0));
    }
}

static int64_t solver_id(struct database *db, const struct run *run, int64_t imported)
{
    int64_t id = record_find_solver(
        db, (struct configuration_id){run->solver, run->version, run->flags}, imported);
    return id ? id
              : database_run(db, "INSERT INTO solvers VALUES (NULL, ?, ?, ?, ?) RETURNING id",
                             "ssis", run->solver, run->version, imported, run->flags);
}

void record_write_run(struct database *db, int64_t request, int64_t position, const struct run *run,
                      bool imported)
{
    const char *host = run->host ? run->host : g_get_host_name();
    database_run(
        db,
        "INSERT INTO runs (request, position, solver, host, status, trusted, cpu_s, wall_s,"
        " peak_bytes, launch_probability, audit) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        "iiissiddidi", request, position, solver_id(db, run, imported), imported ? "" : host,
        run_status_name(run->status), (int64_t)run->trusted, run->cpu_s, run->wall_s,
        (int64_t)run->peak_bytes, run->launch_probability, (int64_t)run->audit);
}

void record_read_runs(struct database *db, int64_t request, int64_t position, GArray *runs)
{
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT name, version, status, trusted, cpu_s, wall_s, peak_bytes, launch_probability,"
        " audit, host, flags FROM runs JOIN solvers ON solvers.id = solver"
        " WHERE request = ? AND position = ? ORDER BY runs.id",
        "ii", request, position);
    while (database_next(db, rows)) {
        struct run run = {
            .solver = g_intern_string(database_text(rows, 0)),
            .version = g_intern_string(database_text(rows, 1)),
            .status = (enum run_status)MAX(run_status_parse(database_text(rows, 2)), 0),
            .trusted = sqlite3_column_int(rows, 3),
            .cpu_s = sqlite3_column_double(rows, 4),
            .wall_s = sqlite3_column_double(rows, 5),
            .peak_bytes = (uint64_t)sqlite3_column_int64(rows, 6),
            .launch_probability = sqlite3_column_double(rows, 7),
            .audit = sqlite3_column_int(rows, 8),
            .host = g_intern_string(database_text(rows, 9)),
            .flags = g_intern_string((const char *)sqlite3_column_text(rows, 10)),
        };
        g_array_append_val(runs, run);
    }
}

void record_read_checks(struct database *db, int64_t request, GArray *checks)
{
    sqlite3_stmt *rows = database_query(db,
                                        "SELECT position, verdict, solver, cached, wall_s, saved_s"
                                        " FROM checks WHERE request = ? ORDER BY position",
                                        "i", request);
    while (database_next(db, rows)) {
        struct check_result check;
        check_result_init(&check);
        check.verdict = (enum verdict)MAX(verdict_parse(database_text(rows, 1)), 0);
        check.solver = *database_text(rows, 2) ? g_intern_string(database_text(rows, 2)) : NULL;
        check.cached = sqlite3_column_int(rows, 3);
        check.wall_s = sqlite3_column_double(rows, 4);
        check.saved_s = sqlite3_column_double(rows, 5);
        record_read_runs(db, request, sqlite3_column_int64(rows, 0), check.runs);
        g_array_append_val(checks, check);
    }
}

/* A check's reason is not kept: it can quote the script. */
static void write_check(struct database *db, const struct record *record, int64_t request,
                        size_t index)
{
    const struct check_result *check = &g_array_index(record->checks, struct check_result, index);
    const struct run *runs = (const struct run *)check->runs->data;
    int64_t position = (int64_t)index + 1;
    bool imported = record->purpose == PURPOSE_IMPORT;
    database_run(db, "INSERT OR REPLACE INTO checks VALUES (?, ?, ?, ?, ?, ?, ?)", "iissidd",
                 request, position, verdict_name(check->verdict),
                 check->solver ? check->solver : "", (int64_t)check->cached, check->wall_s,
                 check->saved_s);

    for (size_t i = 0; record->dataset && i < check->runs->len; i++)
        database_run(db, "DELETE FROM runs WHERE request = ? AND position = ? AND solver = ?",
                     "iii", request, position, solver_id(db, &runs[i], imported));
    for (size_t i = 0; i < check->runs->len; i++)
        record_write_run(db, request, position, &runs[i], imported);
}

int record_write(struct database *db, const struct record *record, struct error *error)
{
    int64_t dataset = 0;
    if (record->dataset) {
        bool imported = record->purpose == PURPOSE_IMPORT;
        int r = record_check_dataset(db, record->dataset, imported, error);
        if (r < 0)
            return r;
        dataset = database_run(db,
                               "INSERT INTO datasets (name, imported) VALUES (?1, ?2)"
                               " ON CONFLICT DO UPDATE SET imported = ?2 RETURNING id",
                               "si", record->dataset, (int64_t)imported);
    }
    int64_t request = write_request(db, record, dataset);
    if (dataset) { /* an earlier form of the script may have had more checks */
        int64_t checks = record->checks->len;
        database_run(db, "DELETE FROM runs WHERE request = ? AND position > ?", "ii", request,
                     checks);
        database_run(db, "DELETE FROM checks WHERE request = ? AND position > ?", "ii", request,
                     checks);
    }
    for (size_t i = 0; i < record->checks->len; i++)
        write_check(db, record, request, i);
    return 0;
}
