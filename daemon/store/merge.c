#include "store/merge.h"

#include "store/record.h"

#include <math.h>

enum { STEP_REQUESTS = 500 };

/* All that training relies on. SQLite checks the rest. */
static const char FAULTS[] =
    "SELECT EXISTS (SELECT 1 FROM requests LEFT JOIN inputs ON inputs.id = input"
    " LEFT JOIN feature_sets ON feature_sets.id = feature_set WHERE NOT ifnull(length(uid) = 16"
    " AND length(hash) = 32 AND kind IN ('smt', 'c', 'table') AND names NOTNULL"
    " AND purpose IN ('solve', 'collect', 'import') AND limit_s > 0 AND limit_s <= 1e9, 0))"
    " OR EXISTS (SELECT 1 FROM runs WHERE NOT ifnull(wall_s BETWEEN 0 AND 1e9"
    " AND launch_probability > 0 AND launch_probability <= 1, 0))";

int merge_check(struct merging *merging, struct database *db, struct error *error)
{
    struct database *source = &merging->source;
    database_check(source);
    if (database_run(source, FAULTS, "") || database_result(source, error) < 0)
        return error_set(error, -EINVAL, "the log is damaged");
    int r = 0;
    sqlite3_stmt *rows = database_query(source, "SELECT name, imported FROM datasets", "");
    while (database_next(source, rows))
        r = r ? r
              : record_check_dataset(db, database_text(rows, 0), sqlite3_column_int(rows, 1),
                                     error);
    return r;
}

enum {
    ID,
    UID,
    CREATED,
    PURPOSE,
    NAME,
    FAMILY,
    LABEL,
    PLANNED,
    DATASET,
    EXPECTED,
    LIMIT,
    UNTIMED,
    PRESOLVED,
    FOLD,
    CORES,
    FINGERPRINT,
    KIND,
    HASH,
    LOGIC,
    BYTES,
    NAMES,
    FEATURES,
    FEATURES_S,
    GRAPH,
    GRAPH_S,
};

static void copy_blob(sqlite3_stmt *rows, int column, void *into, size_t bytes)
{
    const void *blob = sqlite3_column_blob(rows, column);
    if (blob)
        memcpy(into, blob, MIN(bytes, (size_t)sqlite3_column_bytes(rows, column)));
}

static void read_input(sqlite3_stmt *rows, struct record *record)
{
    record->kind = (enum kind)kind_parse(database_text(rows, KIND));
    copy_blob(rows, HASH, record->hash, sizeof record->hash);
    record->logic = g_utf8_make_valid(database_text(rows, LOGIC), -1);
    record->bytes = (uint64_t)sqlite3_column_int64(rows, BYTES);
    record->table_names = g_ref_string_new(database_text(rows, NAMES));
    record->feature_count = (size_t)sqlite3_column_bytes(rows, FEATURES) / sizeof(float);
    record->features = g_new0(float, record->feature_count + 1);
    copy_blob(rows, FEATURES, record->features, record->feature_count * sizeof(float));
    record->features_s = sqlite3_column_double(rows, FEATURES_S);
    const void *graph = sqlite3_column_blob(rows, GRAPH);
    record->graph = graph ? g_bytes_new(graph, (size_t)sqlite3_column_bytes(rows, GRAPH)) : NULL;
    record->graph_s = sqlite3_column_double(rows, GRAPH_S);
}

static struct record *read_record(struct merging *merging, sqlite3_stmt *rows)
{
    struct record *record = record_new((enum purpose)purpose_parse(database_text(rows, PURPOSE)),
                                       merging->owner, database_text(rows, NAME),
                                       database_text(rows, FAMILY), database_text(rows, LABEL));
    copy_blob(rows, UID, record->uid, sizeof record->uid);
    copy_blob(rows, FINGERPRINT, record->fingerprint, sizeof record->fingerprint);
    record->created = sqlite3_column_int64(rows, CREATED);
    record->planned = sqlite3_column_int(rows, PLANNED);
    if (*database_text(rows, DATASET))
        record->dataset = g_utf8_make_valid(database_text(rows, DATASET), -1);
    record->expected = (enum verdict)MAX(verdict_parse(database_text(rows, EXPECTED)), 0);
    record->limit_s = sqlite3_column_double(rows, LIMIT);
    record->untimed = sqlite3_column_int(rows, UNTIMED);
    record->presolved = sqlite3_column_int(rows, PRESOLVED);
    record->fold = sqlite3_column_int(rows, FOLD);
    record->cores = (unsigned)sqlite3_column_int(rows, CORES);
    read_input(rows, record);
    record_read_checks(&merging->source, merging->at, record->checks);
    return record;
}

/* Of two collections of one input, the later stands. */
static bool is_here(struct database *db, const struct record *record)
{
    return database_run(
        db,
        "SELECT EXISTS (SELECT 1 FROM requests WHERE uid = ?1) OR EXISTS (SELECT 1 FROM requests"
        " WHERE dataset = (SELECT id FROM datasets WHERE name = ?2) AND name = ?3"
        " AND input = (SELECT id FROM inputs WHERE kind = ?4 AND hash = ?5)"
        " AND (purpose != 'import' OR limit_s = ?6) AND (created, uid) > (?7, ?1))",
        "bsssbdi", record->uid, sizeof record->uid, record->dataset, record->name,
        kind_name(record->kind), record->hash, sizeof record->hash, record->limit_s,
        record->created);
}

static int add(struct merging *merging, struct database *db, const struct record *record,
               struct error *error)
{
    if (is_here(db, record)) {
        merging->known++;
        return 0;
    }
    merging->added++;
    for (size_t i = 0; i < record->checks->len; i++)
        merging->runs += g_array_index(record->checks, struct check_result, i).runs->len;
    return record_write(db, record, error);
}

int merge_some(struct merging *merging, struct database *db, struct error *error)
{
    sqlite3_stmt *rows = database_query(
        &merging->source,
        "SELECT requests.id, uid, created, purpose, requests.name, family, label, planned,"
        " datasets.name, expected, limit_s, untimed, presolved, fold, cores, fingerprint, kind,"
        " hash, logic, bytes, names, features, features_s, graph, graph_s FROM requests"
        " JOIN inputs ON inputs.id = requests.input JOIN feature_sets ON feature_sets.id = "
        "feature_set"
        " LEFT JOIN datasets ON datasets.id = dataset"
        " LEFT JOIN graphs ON graphs.input = requests.input"
        " WHERE requests.id > ? ORDER BY requests.id LIMIT ?",
        "ii", merging->at, (int64_t)STEP_REQUESTS);
    int r = 0;
    merging->finished = true;
    while (r == 0 && database_next(&merging->source, rows)) {
        merging->finished = false;
        merging->at = sqlite3_column_int64(rows, ID);
        struct record *record = read_record(merging, rows);
        r = add(merging, db, record, error);
        record_free(record);
    }
    return r < 0 ? r : database_result(&merging->source, error);
}
