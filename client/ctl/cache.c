/* The command cache. */
#include "client/ctl/cache.h"

#include "base/cache_file.h"
#include "client/ctl/commands.h"
#include "client/ctl/output.h"
#include "client/ctl/print.h"

#include <inttypes.h>
#include <stdio.h>

static const Vsel__CacheStats *last_stats(const GPtrArray *replies)
{
    return ((const Vsel__Reply *)replies->pdata[replies->len - 1])->cache;
}

int64_t cache_import_file(struct cli *cli, const char *path)
{
    g_autoptr(GString) file = g_string_new(NULL);
    g_autoptr(GPtrArray) replies = NULL;
    struct error error;
    if (!cli_connect(cli))
        return -1;
    if (channel_read_input(&cli->channel, path, file, &error) < 0) {
        cli_fail(cli, EXIT_BAD_INPUT, "%s", error.message);
        return -1;
    }
    Vsel__Request *request =
        FRAME_REQUEST(IMPORT_CACHE, import_cache, &(Vsel__Empty)VSEL__EMPTY__INIT);
    return cli_send(cli, request, path, file, &replies) ? (int64_t)last_stats(replies)->transferred
                                                        : -1;
}

/* Whether writing there would destroy something other than a cache, even a cut-off one. */
static bool is_other_file(const char *path)
{
    char start[sizeof CACHE_FILE_MAGIC - 1];
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_file_test(path, G_FILE_TEST_EXISTS);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return true;
    size_t length = fread(start, 1, sizeof start, file);
    fclose(file);
    return memcmp(start, CACHE_FILE_MAGIC, length) != 0;
}

int64_t cache_export_file(struct cli *cli, const char *path)
{
    g_autoptr(GPtrArray) replies = NULL;
    if (!g_str_equal(path, "-") && is_other_file(path)) {
        cli_fail(cli, EXIT_BAD_INPUT, "%s is not a cache of vsel's, so it is not overwritten",
                 path);
        return -1;
    }
    if (!cli_ask(cli, FRAME_REQUEST(CACHE, cache, (char *)"export"), NULL, &replies))
        return -1;
    int64_t count = (int64_t)last_stats(replies)->transferred;
    g_ptr_array_set_size(replies, (gint)replies->len - 1);
    g_autoptr(GString) bytes = output_bytes(replies);
    if (!g_str_equal(path, "-"))
        return output_write(cli, path, bytes) ? count : -1;
    print_flush(bytes);
    return count;
}

void cache_describe_hits(const Vsel__CacheStats *stats, GString *out)
{
    if (!stats->limit_bytes) {
        g_string_append(out, "off (the setting cache_mib)\n");
        return;
    }
    g_string_append_printf(out, "%" PRIu64 " of %" PRIu64 " checks reused", stats->hits,
                           stats->checks);
    if (stats->checks)
        g_string_append_printf(out, " (%.0f%%), saving %.1f s of solving",
                               100.0 * (double)stats->hits / (double)stats->checks, stats->saved_s);
    g_string_append_c(out, '\n');
}

static void describe(const Vsel__CacheStats *stats, GString *out)
{
    const struct {
        uint64_t count;
        const char *why;
    } misses[] = {
        {stats->missed_new, "not seen before"},
        {stats->missed_changed, "the same goal was solved before, in another context"},
        {stats->missed_timed_out, "timed out before"},
        {stats->missed_voided, "voided by a quarantine, or by a change to the solver's profile"},
        {stats->missed_other_solvers, "the request asked for other solvers, or for a cross-check"},
        {stats->missed_rechecked, "put to another solver, after `vselctl cache recheck`"},
        {stats->missed_too_quick, "solved in less time than a look-up takes"},
        {stats->missed_uncacheable, "the script has objectives or the like"},
    };
    cache_describe_hits(stats, g_string_append(out, "hits    "));
    if (stats->hits_by_subset)
        g_string_append_printf(
            out, "        %" PRIu64 " of them by a proof of only some of their assertions\n",
            stats->hits_by_subset);
    const char *heading = "misses";
    for (size_t i = 0; i < G_N_ELEMENTS(misses); i++) {
        if (misses[i].count)
            g_string_append_printf(out, "%-7s %" PRIu64 " %s\n", heading, misses[i].count,
                                   misses[i].why);
        heading = misses[i].count ? "" : heading;
    }
    g_string_append_printf(out, "size    %" PRIu64 " entries, %.1f of %" PRIu64 " MiB\n",
                           stats->entries, (double)stats->bytes / (1 << 20),
                           stats->limit_bytes >> 20);
    if (*stats->problem)
        g_string_append_printf(out, "problem %s\n", stats->problem);
}

static void transfer(struct cli *cli, bool exports, const char *path)
{
    int64_t count = exports ? cache_export_file(cli, path) : cache_import_file(cli, path);
    if (count < 0 || (exports && g_str_equal(path, "-")))
        return;
    g_autoptr(GString) out = g_string_new(NULL);
    if (cli->json)
        print_json(out,
                   json_pack("{sosI}", "file", json_of_text(path), "entries", (json_int_t)count));
    else
        print_text(exports ? "Wrote %" PRId64 " entries to %s.\n"
                           : "Added %" PRId64 " entries from %s.\n",
                   count, path);
    print_flush(out);
}

void command_cache(struct cli *cli)
{
    size_t count = cli_count(cli->arguments);
    g_autofree char *action = g_ascii_strdown(count ? cli->arguments[0] : "stats", -1);
    if (count == 2 && (g_str_equal(action, "export") || g_str_equal(action, "import"))) {
        transfer(cli, *action == 'e', cli->arguments[1]);
        return;
    }
    if (count > 1 ||
        !g_strv_contains((const char *[]){"stats", "clear", "recheck", NULL}, action)) {
        cli_fail(cli, EXIT_BAD_INPUT, "usage: vselctl cache " CACHE_ARGUMENTS);
        return;
    }
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(CACHE, cache, action), NULL, &replies))
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    if (cli->json)
        print_replies(replies, true, NULL);
    else if (g_str_equal(action, "stats"))
        describe(last_stats(replies), text);
    else if (g_str_equal(action, "clear"))
        g_string_append(text, "Your cache is empty.\n");
    else
        g_string_append(
            text, "The cache has no queries, only their verdicts. Run your proofs again, and each\n"
                  "cached verdict will be put to another solver once. Any that it contradicts\n"
                  "will show in `vselctl conflicts`.\n");
    print_text("%s", text->str);
}
