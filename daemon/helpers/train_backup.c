/* backup: the state folder as it was at one moment, while the daemon goes on writing. */
#include "base/file.h"
#include "helpers/train_jobs.h"
#include "helpers/train_replies.h"
#include "model/model_file.h"
#include "store/disputes.h"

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

/* The log comes last, so that no copy has it without its models. */
int backup_job(const struct errand *errand, struct error *error)
{
    sqlite3_int64 bytes = 0;
    database_run(errand->db, "BEGIN", "");
    database_run(errand->db, "SELECT count(*) FROM sqlite_schema", "");
    char *image = (char *)sqlite3_serialize(errand->db->sqlite, "main", &bytes, 0);
    database_run(errand->db, "COMMIT", "");
    int r = database_result(errand->db, error);
    if (r == 0 && !image)
        r = error_set(error, -ENOMEM, "there is no memory for a copy of the log");
    if (r == 0)
        r = send_folder(errand->state_dir, MODEL_FOLDER, error);
    if (r == 0)
        r = send_folder(errand->state_dir, DISPUTE_FOLDER, error);
    if (r == 0)
        reply_file("vsel.db", &(GString){image, .len = (gsize)bytes});
    sqlite3_free(image);
    return r;
}
