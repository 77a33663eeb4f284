/* The command tune. */
#include "client/ctl/batch.h"
#include "client/ctl/commands.h"
#include "client/ctl/print.h"

#include <glib/gstdio.h>

/* The daemon holds all inputs in memory, and a tuning seldom comes to so many. */
enum { MOST_INPUTS = 3000, MOST_BYTES = 512 << 20 };

struct sending {
    Vsel__Request request;
    Vsel__TuneInput input;
    char *family;
};

static Vsel__Request *ask(struct batch *batch, size_t index)
{
    struct sending *sending = batch->data;
    g_free(sending->family);
    sending->input.name = batch->paths->pdata[index];
    sending->input.family = sending->family = paths_family(sending->input.name);
    return &sending->request;
}

/* A collection has noted each input's folder as its family. */
bool tune_find_inputs(struct cli *cli)
{
    const char *dataset = cli->options.collect.dataset;
    g_autoptr(GPtrArray) replies = NULL;
    if (cli->arguments)
        return true;
    if (!dataset) {
        cli_fail(cli, EXIT_BAD_INPUT, "name the inputs to tune for, or a --dataset that has them");
        return false;
    }
    if (!cli_ask(cli, FRAME_REQUEST(LIST_INPUTS, list_inputs, (char *)dataset), NULL, &replies))
        return false;
    cli->arguments = g_new0(char *, replies->len + 1);
    for (size_t i = 0; i < replies->len; i++) {
        const Vsel__TuneInput *input = ((Vsel__Reply *)replies->pdata[i])->input;
        g_autofree char *name = g_path_get_basename(input->name);
        cli->arguments[i] = g_build_filename(input->family, name, NULL);
    }
    return true;
}

static void take_sample(struct cli *cli, GPtrArray *paths)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    guint taken = 0, all = paths->len;
    for (goffset bytes = 0; taken < MIN(all, MOST_INPUTS) && bytes < MOST_BYTES; taken++) {
        gint32 drawn = g_rand_int_range(random, (gint32)taken, (gint32)all);
        char *path = paths->pdata[drawn];
        paths->pdata[drawn] = paths->pdata[taken];
        paths->pdata[taken] = path;
        GStatBuf status;
        bytes += g_stat(path, &status) == 0 ? status.st_size : 0;
    }
    g_ptr_array_set_size(paths, (gint)taken);
    if (taken < all)
        cli_fail(cli, 0, "tuning for a sample of %u of the %u inputs", taken, all);
}

static void show_found(const Vsel__Found *found, GString *out)
{
    if (found->rejected)
        g_string_append_printf(out, "  %s is rejected, since it may have given a wrong answer\n",
                               found->solver);
    else
        g_string_append_printf(out, "  %s is clearly the fastest on %u%s%s\n", found->solver,
                               found->wins, *found->only ? "; it can show only " : "", found->only);
}

static void show_text(const GPtrArray *replies, const Vsel__Tuned *tuned, GString *out)
{
    g_string_append_printf(out, "Tried %u configurations on %u checks, in %u runs",
                           tuned->configurations, tuned->searched, tuned->trials);
    if (tuned->resumed)
        g_string_append_printf(out, " and %u earlier ones", tuned->resumed);
    g_string_append(out, ".\n");
    for (size_t i = 0; i + 1 < replies->len; i++)
        show_found(((Vsel__Reply *)replies->pdata[i])->found, out);
    if (tuned->par2_before > 0)
        g_string_append_printf(out,
                               "On %u checks that were set aside, with one core: %u solved "
                               "(before: %u), PAR-2 %.1f s (before: %.1f s).\n",
                               tuned->set_aside, tuned->solved_after, tuned->solved_before,
                               tuned->par2_after, tuned->par2_before);
    if (*tuned->model)
        g_string_append_printf(out, "vsel uses the selector %s from now on.\n", tuned->model);
    else if (*tuned->reason)
        g_string_append_printf(out, "Nothing has changed: %s.\n", tuned->reason);
}

static void show_json(const GPtrArray *replies, const Vsel__Tuned *tuned, GString *out)
{
    json_t *line = json_of_message(tuned), *found = json_array();
    for (size_t i = 0; i + 1 < replies->len; i++)
        json_array_append_new(found, json_of_message(((Vsel__Reply *)replies->pdata[i])->found));
    json_object_set_new(line, "found", found);
    print_json(out, line);
}

void command_tune(struct cli *cli)
{
    const struct options *options = &cli->options;
    if (!tune_find_inputs(cli))
        return;
    g_autoptr(GPtrArray) paths = paths_of_inputs(cli);
    take_sample(cli, paths);
    struct sending sending = {.input = VSEL__TUNE_INPUT__INIT};
    sending.request = *FRAME_REQUEST(TUNE_INPUT, tune_input, &sending.input);
    bool is_sent = batch_run(&(struct batch){cli, paths, "reading", &sending, .ask = ask});
    g_free(sending.family);

    Vsel__Tune tune = VSEL__TUNE__INIT;
    tune.dataset = options->collect.dataset;
    tune.timeout_s = options->run.timeout_s;
    tune.budget_s = options->tune.budget_s;
    tune.seed = (uint32_t)options->collect.seed;
    g_autoptr(GPtrArray) replies = NULL;
    if (!is_sent || !paths->len ||
        !cli_ask(cli, FRAME_REQUEST(TUNE, tune, &tune), "tuning", &replies))
        return;
    g_autoptr(GString) out = g_string_new(NULL);
    const Vsel__Tuned *tuned = ((Vsel__Reply *)replies->pdata[replies->len - 1])->tuned;
    (cli->json ? show_json : show_text)(replies, tuned, out);
    print_flush(out);
}
