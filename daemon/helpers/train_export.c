/* The job of export. */
#include "helpers/train_jobs.h"
#include "helpers/train_replies.h"
#include "report/export.h"

static bool wants(const struct errand *errand, const char *format)
{
    return g_ascii_strcasecmp(errand->request->export_data->format, format) == 0;
}

static int prepare(struct errand *errand, struct error *error)
{
    const Vsel__Export *asked = errand->request->export_data;
    errand->selection = (struct selection){asked->dataset, "", asked->logics, asked->n_logics,
                                           .solvers = asked->solver};
    errand->limit_s = asked->timeout_s;
    if (!wants(errand, "") && !wants(errand, "csv") && !wants(errand, "aslib"))
        return error_set(error, -EINVAL, "the format must be csv or aslib, not %.40s",
                         asked->format);
    return 0;
}

static void send_file(const char *name, const GString *text, void *folder)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    reply_file(path, text);
}

/* With several kinds of input, each has a folder. */
static int run(struct errand *errand, struct dataset *dataset, struct error *error)
{
    struct export_sink sink = {send_file,
                               (char *)(errand->kinds > 1 ? kind_name(dataset->kind) : "")};
    const char *name = errand->selection.dataset;
    export_hide_paths(dataset);
    if (wants(errand, "aslib"))
        return export_aslib(dataset, *name ? name : "vsel", sink, error);
    export_csv(dataset, sink);
    return 0;
}

const struct job export_job = {prepare, .run = run};
