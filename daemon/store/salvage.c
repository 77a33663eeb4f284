#include "store/salvage.h"

#include "base/file.h"
#include "base/log.h"
#include "base/paths.h"
#include "store/conflicts.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_PREFIX "damaged-"
#define NOTE_FILE "note"

static const struct salvaged_table {
    const char *folder; /* of the files that its rows name */
    const char *name;
    const char *copy;
    const char *if_lost;
} salvaged_tables[] = {
    {SELECTOR_FOLDER, "selectors",
     "INSERT INTO main.models SELECT * FROM old.models;"
     " INSERT INTO main.courses SELECT kind, frozen, NULL, 0, 0, 0, 0 FROM old.courses",
     "`vselctl model import` takes their files from " SELECTOR_FOLDER "/ there"},
    {CONFLICT_FOLDER, "conflicts",
     "INSERT INTO main.disputes SELECT * FROM old.disputes;"
     " INSERT INTO main.suspects SELECT * FROM old.suspects",
     "solvers that were in quarantine may be trusted again; the reproducers are "
     "in " CONFLICT_FOLDER "/ there"},
};

/* An empty list if there is no such folder. */
static GPtrArray *list(const char *parent, const char *name)
{
    g_autofree char *folder = g_build_filename(parent, name, NULL);
    GPtrArray *paths = NULL;
    return file_list(folder, &paths, &(struct error){""}) < 0 ? g_ptr_array_new() : paths;
}

/* The new database may come to name one of these files, and then to remove it. */
static void link_files(const char *state_dir, const char *aside, const char *name)
{
    g_autoptr(GPtrArray) paths = list(state_dir, name);
    g_autofree char *folder = g_build_filename(aside, name, NULL);
    for (size_t i = 0; i < paths->len; i++) {
        g_autofree char *file = g_path_get_basename(paths->pdata[i]);
        g_autofree char *copy = g_build_filename(folder, file, NULL);
        mkdir(folder, 0700);
        if (link(paths->pdata[i], copy) < 0)
            log_line("cannot link %s: %s", copy, g_strerror(errno));
    }
}

/* The side files go first: SQLite would discard a write-ahead log that it found without its file.
 */
static int move_aside(const char *state_dir, char **out, struct error *error)
{
    static const char *const files[] = {PATH_DATABASE "-wal", PATH_DATABASE "-shm", PATH_DATABASE};
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *name = g_date_time_format(now, FOLDER_PREFIX "%Y%m%dT%H%M%SZ-XXXXXX");
    g_autofree char *aside = g_build_filename(state_dir, name, NULL);
    if (!g_mkdtemp(aside))
        return error_from_errno(error, "cannot set the damaged " PATH_DATABASE " aside in %s",
                                state_dir);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *from = g_build_filename(state_dir, files[i], NULL);
        g_autofree char *to = g_build_filename(aside, files[i], NULL);
        if (rename(from, to) < 0 && errno != ENOENT) {
            int r = error_from_errno(error, "cannot set the damaged %s aside", from);
            rmdir(aside); /* only if it is empty */
            return r;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(salvaged_tables); i++)
        link_files(state_dir, aside, salvaged_tables[i].folder);
    *out = g_steal_pointer(&aside);
    return 0;
}

static bool copy_rows(sqlite3 *sqlite, const char *sql)
{
    sqlite3_exec(sqlite, "BEGIN", NULL, NULL, NULL);
    if (sqlite3_exec(sqlite, sql, NULL, NULL, NULL) == SQLITE_OK &&
        sqlite3_exec(sqlite, "COMMIT", NULL, NULL, NULL) == SQLITE_OK)
        return true;
    sqlite3_exec(sqlite, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

/* On a connection of its own, so that the old file's damage is not taken for the new one's. */
static void inherit(const char *state_dir, const char *aside, GString *note)
{
    g_autofree char *path = g_build_filename(state_dir, PATH_DATABASE, NULL);
    g_autofree char *escaped = g_uri_escape_string(aside, "/", FALSE);
    /* With writable_schema, SQLite reads what is left of a file that has been cut short. */
    g_autofree char *attach = g_strdup_printf(
        "PRAGMA writable_schema = ON; ATTACH 'file:%s/" PATH_DATABASE "?mode=ro' AS old", escaped);
    sqlite3 *sqlite = NULL;
    bool attached = sqlite3_open_v2(path, &sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, NULL) ==
                        SQLITE_OK &&
                    sqlite3_exec(sqlite, attach, NULL, NULL, NULL) == SQLITE_OK;
    for (size_t i = 0; i < G_N_ELEMENTS(salvaged_tables); i++) {
        const struct salvaged_table *table = &salvaged_tables[i];
        if (attached && copy_rows(sqlite, table->copy))
            g_string_append_printf(note, " Its %s were carried over.", table->name);
        else
            g_string_append_printf(note, " Its %s could not be read: %s.", table->name,
                                   table->if_lost);
    }
    sqlite3_close(sqlite);
}

int salvage_replace(struct database *db, const char *state_dir, struct error *error)
{
    g_autofree char *aside = NULL;
    g_autoptr(GString) note = g_string_new(NULL);
    g_string_printf(note, "SQLite said: %s.", db->damage);
    int r = move_aside(state_dir, &aside, error);
    if (r < 0)
        return r;
    database_close(db);
    r = database_open(db, state_dir, true, error);
    inherit(state_dir, aside, note);
    g_autofree char *path = g_build_filename(aside, NOTE_FILE, NULL);
    g_file_set_contents(path, note->str, -1, NULL);
    return r;
}

static off_t size_of(const char *state_dir, const char *file)
{
    g_autofree char *path = g_build_filename(state_dir, file, NULL);
    struct stat status;
    return stat(path, &status) < 0 ? -1 : status.st_size;
}

/* A first start that was killed leaves an empty file too, but no side files. */
bool salvage_finds_emptied(const char *state_dir)
{
    off_t bytes = size_of(state_dir, PATH_DATABASE);
    return (bytes == 0 || bytes == 1) && size_of(state_dir, PATH_DATABASE "-wal") >= 0;
}

char *salvage_describe(const char *state_dir)
{
    g_autoptr(GPtrArray) paths = list(state_dir, ".");
    for (size_t i = paths->len; i-- > 0;) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        if (!g_str_has_prefix(name, FOLDER_PREFIX))
            continue;
        g_autofree char *path = g_build_filename(paths->pdata[i], NOTE_FILE, NULL);
        g_autofree char *note = NULL;
        g_file_get_contents(path, &note, NULL, NULL);
        return g_strdup_printf(
            PATH_DATABASE " was damaged, so a new log was begun without its history and data sets. "
                          "It is kept in %s/%s. %.500s "
                          "To end this notice, move that folder away and reload.",
            state_dir, name,
            note ? note : "Its selectors and conflicts may not have been carried over.");
    }
    return NULL;
}
