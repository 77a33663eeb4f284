#include "store/examples.h"

#include "store/record.h"

#include <errno.h>
#include <fnmatch.h>
#include <math.h>

/* The requests that are asked for. ?1 and ?2 are data sets; without ?1, all that ran here. */
#define CHOSEN "planned AND (iif(?1 = 0, purpose != 'import', dataset = ?1) OR dataset = ?2)"

#define MAX_INVERSE_WEIGHT 20.0

struct loader {
    struct database *db;
    const struct selection *selection;
    struct dataset *dataset;
    int64_t training, held_out; /* data sets */
    GHashTable *columns;        /* 1 + the column of each solver, by its id */
    GHashTable *sources;        /* by feature set: each feature's place in it, or -1 */
};

static int find_dataset(struct loader *l, const char *name, int64_t *id, bool *imported,
                        struct error *error)
{
    if (!*name)
        return 0;
    *id = database_run(l->db, "SELECT id FROM datasets WHERE name = ?", "s", name);
    *imported = database_run(l->db, "SELECT imported FROM datasets WHERE id = ?", "i", *id);
    if (!*id)
        return error_set(error, -ENOENT, "there is no data set %s; `vselctl status` lists them",
                         name);
    return 0;
}

static void take_installed(struct loader *l)
{
    const GArray *installed = l->selection->installed;
    g_array_append_vals(l->dataset->solvers, installed->data, installed->len);
    for (guint s = 0; s < installed->len; s++) {
        int64_t id = record_find_solver(l->db, dataset_solver_at(l->dataset, s), false);
        g_hash_table_insert(l->columns, GINT_TO_POINTER(id), GUINT_TO_POINTER(s + 1));
    }
}

static void load_solvers(struct loader *l)
{
    sqlite3_stmt *rows = database_query(
        l->db,
        "SELECT id, name, version, flags FROM solvers WHERE id IN (SELECT solver FROM runs"
        " JOIN requests ON requests.id = request JOIN inputs ON inputs.id = input"
        " WHERE kind = ?3 AND " CHOSEN ") ORDER BY name, version, id",
        "iis", l->training, l->held_out, kind_name(l->dataset->kind));
    const char *pattern = l->selection->solvers;
    while (database_next(l->db, rows)) {
        if (pattern && *pattern &&
            fnmatch(pattern, database_text(rows, 1), FNM_CASEFOLD | FNM_EXTMATCH) != 0)
            continue;
        struct configuration_id solver = {
            g_intern_string(database_text(rows, 1)), g_intern_string(database_text(rows, 2)),
            g_intern_string((const char *)sqlite3_column_text(rows, 3))};
        g_array_append_val(l->dataset->solvers, solver);
        g_hash_table_insert(l->columns, GINT_TO_POINTER(sqlite3_column_int(rows, 0)),
                            GUINT_TO_POINTER(l->dataset->solvers->len));
    }
}

/* A table brings its own. */
static void load_feature_names(struct loader *l)
{
    sqlite3_stmt *rows = database_query(
        l->db,
        "SELECT names FROM feature_sets WHERE id IN (SELECT feature_set FROM requests"
        " JOIN inputs ON inputs.id = input WHERE kind = ?3 AND " CHOSEN ") ORDER BY names",
        "iis", l->training, l->held_out, kind_name(l->dataset->kind));
    while (database_next(l->db, rows)) {
        g_auto(GStrv) names = g_strsplit(database_text(rows, 0), "\n", -1);
        dataset_add_features(l->dataset, (const char *const *)names);
    }
}

static void load_feature_sets(struct loader *l)
{
    if (l->dataset->kind == KIND_TABLE)
        load_feature_names(l);
    sqlite3_stmt *rows = database_query(l->db, "SELECT id, names FROM feature_sets", "");
    while (database_next(l->db, rows)) {
        g_auto(GStrv) names = g_strsplit(database_text(rows, 1), "\n", -1);
        g_hash_table_insert(l->sources, GINT_TO_POINTER(sqlite3_column_int(rows, 0)),
                            features_locate(l->dataset->feature_names, l->dataset->feature_count,
                                            (const char *const *)names));
    }
}

static void load_features(struct loader *l, int set, const char *blob, size_t size, float *features)
{
    const int *sources = g_hash_table_lookup(l->sources, GINT_TO_POINTER(set));
    for (size_t f = 0; sources && f < l->dataset->feature_count; f++)
        if (sources[f] >= 0 && (size_t)sources[f] < size / sizeof *features)
            memcpy(&features[f], blob + (size_t)sources[f] * sizeof *features, sizeof *features);
        else if (l->dataset->kind == KIND_TABLE)
            features[f] = NAN;
}

static void load_observations(struct loader *l, int64_t request, const char *expected,
                              struct instance *instance)
{
    enum verdict right = (enum verdict)MAX(verdict_parse(expected), VERDICT_UNKNOWN);
    instance->verdict = right ? right : instance->verdict;
    sqlite3_stmt *rows =
        database_query(l->db,
                       "SELECT solver, wall_s, status, trusted, launch_probability, audit, cpu_s"
                       " FROM runs WHERE request = ? AND position = 1",
                       "i", request);
    while (database_next(l->db, rows)) {
        void *column =
            g_hash_table_lookup(l->columns, GINT_TO_POINTER(sqlite3_column_int(rows, 0)));
        if (!column)
            continue;
        size_t s = GPOINTER_TO_UINT(column) - 1;
        struct run run = {
            .status = (enum run_status)MAX(run_status_parse(database_text(rows, 2)), 0),
            .trusted = sqlite3_column_int(rows, 3),
            .wall_s = sqlite3_column_double(rows, 1),
            .launch_probability = sqlite3_column_double(rows, 4),
            .audit = sqlite3_column_int(rows, 5),
            .cpu_s = sqlite3_column_double(rows, 6),
        };
        if (l->selection->audits == OF_TRIAL) /* the race's runs must be timed as the audit's are */
            run = run_unhindered(run);
        struct observation observation = observation_of_run(&run, right);
        if (observation.state == OBSERVATION_SOLVED && run_status_verdict(run.status))
            instance->verdict = run_status_verdict(run.status);
        observation_merge(&instance->observations[s], observation);
        if (instance->complete || run.audit || run.launch_probability < 1)
            instance->inverse_weights[s] =
                (float)fmin(1 / run.launch_probability, MAX_INVERSE_WEIGHT);
    }
}

/* Returns false if one of those solvers is gone, so that the audit no longer tells the whole. */
static bool mark_eligible(struct loader *l, const char *joined, struct instance *instance)
{
    g_auto(GStrv) lines = g_strsplit(joined, "\n", -1);
    size_t found = 0;
    for (size_t s = 0; *lines && s < l->dataset->solvers->len; s++) {
        struct configuration_id solver = dataset_solver_at(l->dataset, s);
        g_autofree char *line = g_strconcat(solver.name, " ", solver.version, NULL);
        g_autofree char *with_flags = g_strconcat(line, solver.flags, NULL);
        if (g_strv_contains((const char *const *)lines, line) ||
            g_strv_contains((const char *const *)lines, with_flags)) {
            observation_merge(&instance->observations[s],
                              (struct observation){OBSERVATION_CENSORED, 0});
            found++;
        }
    }
    return !*lines || found + 1 == g_strv_length(lines);
}

static void load_graph(struct loader *l, int64_t input, struct instance *instance)
{
    sqlite3_stmt *rows =
        database_query(l->db, "SELECT graph_s, graph FROM graphs WHERE input = ?", "i", input);
    while (database_next(l->db, rows)) {
        const void *bytes = sqlite3_column_blob(rows, 1);
        instance->graph_s = (float)sqlite3_column_double(rows, 0);
        instance->graph = g_bytes_new(bytes, (size_t)sqlite3_column_bytes(rows, 1));
    }
}

static bool is_wanted(const struct selection *selection, const char *logic)
{
    for (size_t i = 0; i < selection->logic_count; i++)
        if (g_ascii_strcasecmp(selection->logics[i], logic) == 0)
            return true;
    return selection->logic_count == 0;
}

/* Imported results are each taken as they stand; local ones of the same input are merged. */
static void load_instances(struct loader *l)
{
    enum {
        REQUEST,
        KEY,
        HELD_OUT,
        COMPLETE,
        EXPECTED,
        LIMIT,
        FAMILY,
        LOGIC,
        SET,
        FEATURES,
        COST,
        UNTIMED,
        NAME,
        HASH,
        FOLD,
        PRESOLVED,
        LIVE_S,
        LIVE_SOLVED,
        INPUT,
        CREATED,
        PROBABILITY,
        LANES,
        ELIGIBLE
    };
    sqlite3_stmt *rows = database_query(
        l->db,
        "WITH chosen AS (SELECT *, iif(purpose = 'import' OR ?5, id, input) AS key,"
        "  dataset IS ?2 AS held_out FROM requests"
        "  LEFT JOIN (SELECT request AS audited, aim, trial, probability, uniform_probability,"
        "  lanes, eligible FROM audits) ON audited = id"
        "  WHERE id > ?4 AND (?7 = 0 OR id <= ?7) AND " CHOSEN
        " AND CASE ?5 WHEN 0 THEN 1 WHEN 1 THEN trial = ?6"
        "  ELSE aim = 'uniform' END),"
        " spoiled AS (SELECT key FROM chosen JOIN runs ON request = chosen.id"
        "  WHERE trusted AND status != 'solved' AND expected = 'unknown' AND position = 1"
        "  GROUP BY key"
        "  HAVING count(DISTINCT status) > 1)"
        " SELECT chosen.id, key, held_out, dataset IS NOT NULL, expected, limit_s, family, logic,"
        " feature_set, features, features_s, untimed, name, hash, fold, presolved,"
        " iif(purpose = 'solve', wall_s, NULL), verdict != 'unknown', input, created,"
        " iif(?5 = 1, probability, uniform_probability), lanes, iif(?5, eligible, '')"
        " FROM chosen JOIN inputs ON inputs.id = input"
        " JOIN checks ON request = chosen.id AND position = 1"
        " WHERE kind = ?3 AND key NOT IN spoiled"
        " AND EXISTS (SELECT 1 FROM runs WHERE request = chosen.id AND position = 1)"
        " AND verdict != 'error' AND verdict != 'conflict'"
        " ORDER BY held_out, hash, iif(purpose = 'import', name || limit_s, 0), key,"
        " dataset IS NOT NULL, chosen.id",
        "iisiiii", l->training, l->held_out, kind_name(l->dataset->kind), l->selection->since,
        (int64_t)l->selection->audits, l->selection->trial, l->selection->until);

    struct instance *instance = NULL;
    for (int64_t key = 0; database_next(l->db, rows);) {
        if (!is_wanted(l->selection, database_text(rows, LOGIC)))
            continue;
        bool held_out = sqlite3_column_int(rows, HELD_OUT);
        if (!instance || key != sqlite3_column_int64(rows, KEY) || held_out != instance->held_out) {
            key = sqlite3_column_int64(rows, KEY);
            instance = dataset_add(l->dataset, database_text(rows, LOGIC), "");
            instance->held_out = held_out;
            if (sqlite3_column_bytes(rows, HASH) == KEY_BYTES)
                memcpy(&instance->id, sqlite3_column_blob(rows, HASH), sizeof instance->id);
            instance->features_s = (float)sqlite3_column_double(rows, COST);
            const char *blob = sqlite3_column_blob(rows, FEATURES);
            load_features(l, sqlite3_column_int(rows, SET), blob,
                          (size_t)sqlite3_column_bytes(rows, FEATURES), instance->features);
            if (l->selection->graphs)
                load_graph(l, sqlite3_column_int64(rows, INPUT), instance);
        }
        /* Complete requests come last, so theirs are the limit and the family that stay. */
        instance->complete = sqlite3_column_int(rows, COMPLETE);
        instance->fold = sqlite3_column_int(rows, FOLD);
        instance->presolved = sqlite3_column_int(rows, PRESOLVED);
        g_free(instance->name);
        instance->name = g_strdup(database_text(rows, NAME));
        if (sqlite3_column_type(rows, LIVE_S) != SQLITE_NULL)
            instance->served = (struct observation){
                sqlite3_column_int(rows, LIVE_SOLVED) ? OBSERVATION_SOLVED : OBSERVATION_CENSORED,
                (float)sqlite3_column_double(rows, LIVE_S)};
        instance->untimed = sqlite3_column_int(rows, UNTIMED);
        instance->limit_s = (float)sqlite3_column_double(rows, LIMIT);
        instance->family = g_intern_string(database_text(rows, FAMILY));
        instance->created = MAX(instance->created, sqlite3_column_int64(rows, CREATED));
        instance->request = MAX(instance->request, sqlite3_column_int64(rows, REQUEST));
        instance->probability = (float)sqlite3_column_double(rows, PROBABILITY);
        instance->lanes = (unsigned)sqlite3_column_int(rows, LANES);
        load_observations(l, sqlite3_column_int64(rows, REQUEST), database_text(rows, EXPECTED),
                          instance);
        if (!mark_eligible(l, database_text(rows, ELIGIBLE), instance))
            memset(instance->observations, 0,
                   l->dataset->solvers->len * sizeof *instance->observations);
    }
}

static int load(struct loader *l, struct error *error)
{
    bool held_out_imported = false;
    int r = find_dataset(l, l->selection->dataset, &l->training, &l->dataset->imported, error);
    if (r == 0)
        r = find_dataset(l, l->selection->held_out, &l->held_out, &held_out_imported, error);
    if (r < 0)
        return r;
    if (l->held_out && l->held_out == l->training)
        return error_set(error, -EINVAL, "the test set must differ from the training set");
    if (l->held_out && held_out_imported != l->dataset->imported)
        return error_set(error, -EINVAL,
                         "only one of the two data sets is imported, so they share no solver");

    if (l->selection->installed)
        take_installed(l);
    else
        load_solvers(l);
    load_feature_sets(l);
    load_instances(l);
    dataset_drop_unusable(l->dataset);
    if (l->dataset->instances->len)
        return 0;
    if (l->selection->solvers && *l->selection->solvers)
        return error_set(error, -ENOENT, "there are no runs of the chosen solvers");
    if (l->selection->logic_count)
        return error_set(error, -ENOENT, "there are no runs in the chosen logics");
    return error_set(error, -ENOENT, "there are no runs to learn from; %s",
                     l->training ? "every input of the data set has a conflict or an error"
                                 : "solve or collect first, or name an imported --dataset");
}

int64_t examples_since(struct database *db, enum kind kind, uint32_t requests, int64_t until)
{
    return database_run(db,
                        "SELECT requests.id FROM requests CROSS JOIN inputs ON inputs.id = input"
                        " WHERE requests.id <= ? AND kind = ? AND planned AND purpose != 'import'"
                        " AND EXISTS (SELECT 1 FROM runs WHERE request = requests.id)"
                        " ORDER BY requests.id DESC LIMIT 1 OFFSET ?",
                        "isi", until, kind_name(kind), (int64_t)requests);
}

bool examples_exist(struct database *db, const struct selection *selection, enum kind kind)
{
    int64_t dataset =
        database_run(db, "SELECT id FROM datasets WHERE name = ?", "s", selection->dataset);
    sqlite3_stmt *rows = database_query(
        db,
        "SELECT DISTINCT logic FROM requests JOIN inputs ON inputs.id = input WHERE kind = ?3 "
        "AND " CHOSEN " AND EXISTS (SELECT 1 FROM runs WHERE request = requests.id)"
        " AND EXISTS (SELECT 1 FROM checks WHERE request = requests.id AND verdict NOT IN "
        "('error', 'conflict'))",
        "iis", dataset, (int64_t)0, kind_name(kind));
    bool exists = false;
    while (database_next(db, rows))
        exists |= is_wanted(selection, database_text(rows, 0));
    return exists;
}

int examples_load(struct database *db, const struct selection *selection, struct dataset *dataset,
                  struct error *error)
{
    g_autoptr(GHashTable) columns = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) sources = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct loader loader = {db, selection, dataset, .columns = columns, .sources = sources};
    database_run(db, "SAVEPOINT examples", ""); /* one snapshot, while the daemon goes on writing */
    int r = load(&loader, error);
    database_run(db, "RELEASE examples", "");
    int failure = database_result(db, error);
    return failure < 0 ? failure : r;
}
