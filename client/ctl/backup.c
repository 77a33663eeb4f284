/* The command backup. Files are written into a temporary folder as they arrive, and that is renamed
 * once the backup is complete. */
#include "base/file.h"
#include "client/ctl/commands.h"
#include "client/ctl/print.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct copy {
    const char *folder;
    char *path; /* of the open file */
    FILE *file;
    uint64_t files, bytes;
};

static int close_file(struct copy *copy, struct error *error)
{
    FILE *file = g_steal_pointer(&copy->file);
    if (!file)
        return 0;
    int r = fflush(file) != 0 || fsync(fileno(file)) < 0
                ? error_from_errno(error, "cannot write %s", copy->path)
                : 0;
    fclose(file);
    return r;
}

static int write_piece(struct copy *copy, const Vsel__File *piece, struct error *error)
{
    g_autofree char *path = g_build_filename(copy->folder, piece->name, NULL);
    if (strstr(piece->name, "../"))
        return error_set(error, -EPROTO, "the daemon named a file outside the folder");
    if (g_strcmp0(path, copy->path) != 0) {
        int r = close_file(copy, error);
        if (r < 0)
            return r;
        g_autofree char *parent = g_path_get_dirname(path);
        g_mkdir_with_parents(parent, 0700);
        g_free(copy->path);
        copy->path = g_strdup(path);
        copy->file = fopen(path, "wxe");
        copy->files++;
    }
    copy->bytes += piece->data.len;
    if (!copy->file || fwrite(piece->data.data, 1, piece->data.len, copy->file) != piece->data.len)
        return error_from_errno(error, "cannot write %s", path);
    return 0;
}

/* Receives all the files. Returns an exit status, not an errno value. */
static int fetch(struct channel *channel, struct copy *copy, struct error *error)
{
    int r = channel_send(channel, 1, FRAME_REQUEST(BACKUP, backup, &(Vsel__Empty)VSEL__EMPTY__INIT),
                         error);
    for (;;) {
        g_autoptr(Vsel__Reply) reply = NULL;
        if (r < 0 || channel_receive(channel, &reply, error) < 0)
            return EXIT_DAEMON;
        if (reply->body_case == VSEL__REPLY__BODY_FILE && write_piece(copy, reply->file, error) < 0)
            return EXIT_BAD_INPUT;
        if (reply->body_case != VSEL__REPLY__BODY_DONE)
            continue;
        if (reply->done->code != VSEL__DONE__CODE__OK)
            return error_set(error, cli_status_of(reply->done), "%s", reply->done->message);
        return close_file(copy, error) < 0 ? EXIT_BAD_INPUT : 0;
    }
}

void command_backup(struct cli *cli)
{
    g_autofree char *folder = g_canonicalize_filename(cli->arguments[0], NULL);
    g_autofree char *partial = g_strconcat(folder, ".partial-XXXXXX", NULL);
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autoptr(GDir) there = g_dir_open(folder, 0, NULL);
    if (there ? g_dir_read_name(there) != NULL : g_file_test(folder, G_FILE_TEST_EXISTS))
        cli_fail(cli, EXIT_BAD_INPUT, "%s exists already; name a new folder", folder);
    if (cli->status || !cli_connect(cli))
        return;
    umask(0077); /* the log holds every user's requests */
    if (g_mkdir_with_parents(parent, 0700) < 0 || !g_mkdtemp(partial)) {
        cli_fail(cli, EXIT_BAD_INPUT, "cannot make a folder in %s: %s", parent, g_strerror(errno));
        return;
    }

    struct error error;
    struct copy copy = {.folder = partial};
    int status = fetch(&cli->channel, &copy, &error);
    close_file(&copy, &(struct error){""});
    g_free(copy.path);
    if (!status && rename(partial, folder) < 0)
        status = error_set(&error, EXIT_BAD_INPUT, "cannot make %s: %s", folder, g_strerror(errno));
    if (status) {
        file_remove_tree(partial);
        cli_fail(cli, status, "%s", error.message);
    } else if (cli->json) {
        g_autoptr(GString) out = g_string_new(NULL);
        print_json(out, json_pack("{sosIsI}", "folder", json_of_text(folder), "files",
                                  (json_int_t)copy.files, "bytes", (json_int_t)copy.bytes));
        print_flush(out);
    } else {
        print_text("Wrote %s: %" PRIu64 " files, %.1f MiB\n", folder, copy.files,
                   (double)copy.bytes / (1 << 20));
    }
}
