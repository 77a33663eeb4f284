#include "client/ctl/output.h"

#include "client/ctl/print.h"

static const Vsel__File *file_at(const GPtrArray *replies, size_t index)
{
    return ((const Vsel__Reply *)replies->pdata[index])->file;
}

/* Joins the pieces of the file that starts at `*at`, and moves past them. */
static GString *take_file(const GPtrArray *replies, size_t *at)
{
    GString *text = g_string_new(NULL);
    for (size_t first = *at; *at < replies->len && g_str_equal(file_at(replies, *at)->name,
                                                               file_at(replies, first)->name);
         ++*at)
        g_string_append_len(text, (char *)file_at(replies, *at)->data.data,
                            (gssize)file_at(replies, *at)->data.len);
    return text;
}

bool output_write(struct cli *cli, const char *path, const GString *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) failure = NULL;
    g_mkdir_with_parents(folder, 0777);
    if (!g_file_set_contents(path, text->str, (gssize)text->len, &failure))
        cli_fail(cli, EXIT_BAD_INPUT, "cannot write %s: %s", path, failure->message);
    return !failure;
}

static void write_file(struct cli *cli, const char *path, const GString *text)
{
    if (!output_write(cli, path, text))
        return;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *line = g_strdup_printf("Wrote %s\n", path);
    if (cli->json)
        print_json(out, json_pack("{so}", "file", json_of_text(path)));
    else
        print_plain(out, line, strlen(line));
    print_flush(out);
}

GString *output_bytes(const GPtrArray *replies)
{
    return take_file(replies, &(size_t){0});
}

void output_file(struct cli *cli, const GPtrArray *replies, const char *path)
{
    g_autoptr(GString) text = output_bytes(replies);
    if (g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout"))
        print_flush(text);
    else if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        cli_fail(cli, EXIT_BAD_INPUT, "%s is not a regular file", path);
    else
        write_file(cli, path, text);
}

void output_folder(struct cli *cli, const GPtrArray *replies, const char *folder)
{
    for (size_t at = 0; !cli->status && at < replies->len; at++) {
        g_autofree char *path = g_build_filename(folder, file_at(replies, at)->name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            cli_fail(cli, EXIT_BAD_INPUT, "%s exists already; nothing was written", path);
    }
    for (size_t at = 0; !cli->status && at < replies->len;) {
        g_autofree char *path = g_build_filename(folder, file_at(replies, at)->name, NULL);
        g_autoptr(GString) text = take_file(replies, &at);
        write_file(cli, path, text);
    }
}
