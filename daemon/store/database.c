#include "store/database.h"

#include "base/paths.h"
#include "store/migrations.h"

#include <errno.h>

enum { APPLICATION_ID = 0x7673656c /* "vsel" */, MAX_VERSION = 9999, BUSY_MS = 5000 };

void database_fail(struct database *db, const char *why, bool is_damage)
{
    if (!db->failure)
        db->failure = error_set(&db->error, -EIO, "the log's database failed: %s", why);
    if (!is_damage || db->damage)
        return;
    db->damage = g_strdup(why);
    /* Closing must not write to it, since someone may yet recover its rows. */
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

static void fail(struct database *db)
{
    int code = sqlite3_errcode(db->sqlite);
    db->code = db->failure ? db->code : code;
    database_fail(db, sqlite3_errmsg(db->sqlite), code == SQLITE_CORRUPT || code == SQLITE_NOTADB);
}

void database_execute(struct database *db, const char *sql)
{
    if (!db->failure && sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail(db);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

/* The tables show that it is vsel's, and the header says what no vsel has written. */
static bool has_damaged_header(struct database *db, int64_t application, int64_t version)
{
    bool may_be_newer = version > migration_count && version <= MAX_VERSION;
    return !may_be_newer &&
           (application != APPLICATION_ID || version < 1 || version > MAX_VERSION) &&
           database_run(db,
                        "SELECT count(*) = 3 FROM sqlite_schema WHERE name IN ('datasets', "
                        "'requests', 'runs')",
                        "");
}

/* Each migration is one transaction, so an interrupted upgrade leaves a whole earlier version. */
static int migrate(struct database *db, bool writable, struct error *error)
{
    int64_t version = database_run(db, "PRAGMA user_version", "");
    int64_t application = database_run(db, "PRAGMA application_id", "");
    if (has_damaged_header(db, application, version)) {
        database_fail(db, "its header says that it is not vsel's database", true);
        return database_result(db, error);
    }
    /* The schema of a newer vsel is not read: it might look damaged to this SQLite. */
    if (application != APPLICATION_ID && database_run(db, "SELECT count(*) FROM sqlite_schema", ""))
        return error_set(error, -EINVAL, "it is not vsel's database");
    if (version < 0 || version > migration_count)
        return error_set(error, -EINVAL,
                         "it has format version %d, from a newer vsel; this one reads up to %d",
                         (int)version, migration_count);

    /* So that the file can shrink. Only a rewrite switches this on. */
    if (writable && !database_run(db, "PRAGMA auto_vacuum", ""))
        database_execute(db, "PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
    if (writable)
        database_execute(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                             " PRAGMA journal_size_limit = 4194304");
    for (; writable && version < migration_count; version++) {
        g_autofree char *sql = g_strdup_printf(
            "BEGIN IMMEDIATE; %s; PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
            migrations[version], APPLICATION_ID, (int)version + 1);
        database_execute(db, sql);
    }
    return database_result(db, error);
}

void database_connect(struct database *db, const char *path, bool writable)
{
    *db = (struct database){.statements = g_hash_table_new_full(NULL, NULL, NULL, finalize)};
    int flags = writable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    if (sqlite3_open_v2(path, &db->sqlite, flags, NULL) != SQLITE_OK)
        fail(db);
}

int database_open(struct database *db, const char *state_dir, bool writable, struct error *error)
{
    g_autofree char *path = g_build_filename(state_dir, PATH_DATABASE, NULL);
    database_connect(db, path, writable);
    if (!db->failure)
        sqlite3_busy_timeout(db->sqlite, BUSY_MS);
    /* Its side files stay, so that it can be opened again on a disk that has no room for them. */
    if (!db->failure)
        sqlite3_file_control(db->sqlite, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){1});
    int r = migrate(db, writable, error);
    return r < 0 ? error_set(error, r, "cannot open %s: %s", path, error->message) : 0;
}

int database_open_image(struct database *db, const GString *image, struct error *error)
{
    enum { WAL_MARKS_AT = 18 };
    *db = (struct database){.statements = g_hash_table_new_full(NULL, NULL, NULL, finalize)};
    if (image->len < 100 || memcmp(image->str, "SQLite format 3", 16) != 0)
        return error_set(error, -EINVAL, "it is not vsel's database");
    unsigned char *bytes = sqlite3_malloc64(image->len);
    if (!bytes || sqlite3_open(":memory:", &db->sqlite) != SQLITE_OK)
        return error_set(error, -ENOMEM, "there is no memory for it");
    memcpy(bytes, image->str, image->len);
    memset(bytes + WAL_MARKS_AT, 1, 2); /* in memory there can be no write-ahead log */
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_deserialize(db->sqlite, "main", bytes, (int64_t)image->len, (int64_t)image->len,
                        SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    return migrate(db, true, error) < 0 ? -EINVAL : 0;
}

void database_close(struct database *db)
{
    g_clear_pointer(&db->statements, g_hash_table_unref);
    sqlite3_close(db->sqlite);
    g_free(db->damage);
}

static int bind(sqlite3_stmt *statement, int at, char type, va_list *arguments)
{
    if (type == 'd')
        return sqlite3_bind_double(statement, at, va_arg(*arguments, double));
    if (type == 's')
        return sqlite3_bind_text(statement, at, va_arg(*arguments, const char *), -1,
                                 SQLITE_STATIC);
    if (type == 'b') {
        const void *bytes = va_arg(*arguments, const void *);
        return sqlite3_bind_blob64(statement, at, bytes, va_arg(*arguments, size_t), SQLITE_STATIC);
    }
    int64_t number = va_arg(*arguments, int64_t);
    return type == 'k' && !number ? sqlite3_bind_null(statement, at)
                                  : sqlite3_bind_int64(statement, at, number);
}

static sqlite3_stmt *prepare(struct database *db, const char *sql, const char *types,
                             va_list *arguments)
{
    if (db->failure)
        return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(db->statements, sql);
    if (!statement) {
        if (sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, NULL) != SQLITE_OK) {
            fail(db);
            return NULL;
        }
        g_hash_table_insert(db->statements, (char *)sql, statement);
    }
    sqlite3_reset(statement);
    for (int i = 0; types[i]; i++)
        if (bind(statement, i + 1, types[i], arguments) != SQLITE_OK)
            fail(db);
    return statement;
}

sqlite3_stmt *database_query(struct database *db, const char *sql, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    sqlite3_stmt *rows = prepare(db, sql, types, &arguments);
    va_end(arguments);
    return rows;
}

bool database_next(struct database *db, sqlite3_stmt *rows)
{
    int status = db->failure ? SQLITE_DONE : sqlite3_step(rows);
    if (status == SQLITE_ROW)
        return true;
    if (status != SQLITE_DONE)
        fail(db);
    sqlite3_reset(rows);
    return false;
}

int64_t database_run(struct database *db, const char *sql, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    sqlite3_stmt *rows = prepare(db, sql, types, &arguments);
    va_end(arguments);
    int64_t value = 0;
    while (database_next(db, rows))
        value = sqlite3_column_int64(rows, 0);
    return value;
}

const char *database_text(sqlite3_stmt *rows, int column)
{
    const char *text = (const char *)sqlite3_column_text(rows, column);
    return text ? text : "";
}

/* Only faults of the file's structure count, and SQLite reports those first, under a heading. Of
 * constraints, version 3.40 reports false violations in a table without rowids, such as suspects.
 */
void database_check(struct database *db)
{
    sqlite3_stmt *rows = database_query(db, "PRAGMA quick_check(1)", "");
    while (database_next(db, rows))
        if (g_str_has_prefix(database_text(rows, 0), "*** in database"))
            database_fail(db, sqlite3_errstr(SQLITE_CORRUPT), true);
}

int database_result(struct database *db, struct error *error)
{
    int r = db->failure;
    if (r < 0)
        *error = db->error;
    db->failure = 0;
    return r;
}
