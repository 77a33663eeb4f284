/* backup: the state folder as it was at one moment, while the daemon goes on writing. */
#include "base/file.h"
#include "base/paths.h"
#include "bin/train/jobs.h"
#include "bin/train/replies.h"
#include "selector/selector_file.h"
#include "store/conflicts.h"

#include <stdio.h>

/* These files never change. One that has gone since the snapshot was no longer of use. */
static int send_folder(const char *state_dir, const char *name, struct error *error)
{
    g_autofree char *folder = g_build_filename(state_dir, name, NULL);
    g_autoptr(GPtrArray) paths = NULL;
    int r = file_list(folder, &paths, error);
    for (size_t i = 0; paths && i < paths->len && (r == 0 || r == -ENOENT); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        r = file_read(paths->pdata[i], G_MAXSSIZE, text, error);
        reply_file(strrchr(paths->pdata[i], '/') - strlen(name), text);
    }
    return r == 0 || r == -ENOENT ? 0 : -EIO;
}

static int send_log(const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_from_errno(error, "cannot read %s", path);
    static char bytes[FRAME_CHUNK_BYTES];
    for (size_t got; (got = fread(bytes, 1, sizeof bytes, file));)
        reply_file(PATH_DATABASE, &(GString){bytes, .len = got});
    int r = ferror(file) ? error_from_errno(error, "cannot read %s", path) : 0;
    fclose(file);
    return r;
}

/* The snapshot lies in the folder that the supervisor removes. */
int backup_job(const struct train_job *train_job, struct error *error)
{
    g_autofree char *folder = g_dir_make_tmp("vsel-backup-XXXXXX", NULL);
    if (!folder)
        return error_set(error, -EIO, "a backup needs room for the log in the daemon's TMPDIR");
    g_autofree char *snapshot = g_build_filename(folder, PATH_DATABASE, NULL);
    database_run(train_job->db, "VACUUM INTO ?", "s", snapshot);
    if (database_result(train_job->db, error) < 0)
        return error_set(error, -EIO, "cannot copy the log into the daemon's TMPDIR: %s",
                         error->message);
    int r = send_folder(train_job->state_dir, SELECTOR_FOLDER, error);
    if (r == 0)
        r = send_folder(train_job->state_dir, CONFLICT_FOLDER, error);
    return r < 0 ? r : send_log(snapshot, error);
}
