/* The commands merge and drop. */
#include "client/ctl/logs.h"

#include "base/paths.h"
#include "client/ctl/commands.h"
#include "client/ctl/print.h"

#include <inttypes.h>
#include <sqlite3.h>

enum { BUSY_MS = 5000 };

/* Reads the database through SQLite, not as a file, to get one snapshot with everything that has
 * been committed. */
static int read_image(sqlite3 *db, uint64_t max_bytes, GString *image, struct error *error)
{
    sqlite3_int64 bytes = -1;
    sqlite3_busy_timeout(db, BUSY_MS);
    if (sqlite3_exec(db, "BEGIN; SELECT 1 FROM sqlite_schema", NULL, NULL, NULL) != SQLITE_OK)
        return error_set(error, -EINVAL, "%s", sqlite3_errmsg(db));
    sqlite3_serialize(db, "main", &bytes, SQLITE_SERIALIZE_NOCOPY);
    if (bytes > 0 && (uint64_t)bytes > max_bytes)
        return error_set(error, -EFBIG, "it is larger than the limit max_input_mib");
    image->str = (char *)sqlite3_serialize(db, "main", &bytes, 0);
    image->len = (gsize)bytes;
    return image->str ? 0 : error_set(error, -EINVAL, "it is empty, or cannot be read");
}

bool logs_merge(struct cli *cli, const char *path, GPtrArray **replies)
{
    if (!cli_connect(cli))
        return false;
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *file =
        g_build_filename(whole, g_file_test(path, G_FILE_TEST_IS_DIR) ? PATH_DATABASE : NULL, NULL);
    sqlite3 *db = NULL;
    GString image = {0};
    struct error error;
    int r = sqlite3_open_v2(file, &db, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK
                ? read_image(db, cli->channel.welcome->welcome->max_input_bytes, &image, &error)
                : error_set(&error, -EINVAL, "%s", g_strerror(sqlite3_system_errno(db)));
    sqlite3_close(db);
    if (r < 0)
        cli_fail(cli, EXIT_BAD_INPUT, "cannot read %s: %s", file, error.message);
    bool merged =
        r == 0 && cli_send(cli, FRAME_REQUEST(MERGE, merge, &(Vsel__Empty)VSEL__EMPTY__INIT), file,
                           &image, replies);
    sqlite3_free(image.str);
    return merged;
}

void command_merge(struct cli *cli)
{
    for (char **path = cli->arguments; *path && cli->status < EXIT_DAEMON; path++) {
        g_autoptr(GPtrArray) replies = NULL;
        if (!logs_merge(cli, *path, &replies))
            continue;
        const Vsel__Merged *merged = ((Vsel__Reply *)replies->pdata[0])->merged;
        if (cli->json)
            print_replies(replies, true, NULL);
        else
            print_text("%s: added %" PRIu64 " requests with %" PRIu64 " runs; %" PRIu64
                       " were here already\n",
                       *path, merged->requests, merged->runs, merged->known);
    }
}

void command_drop(struct cli *cli)
{
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(DROP, drop, cli->options.data.dataset), NULL, &replies))
        return;
    if (cli->json)
        print_replies(replies, true, NULL);
    else
        print_text("Dropped %s, with %u inputs.\n", cli->options.data.dataset,
                   ((Vsel__Reply *)replies->pdata[0])->dataset->inputs);
}
