/* The job of export. */
#include "train/report/export.h"
#include "bin/train/jobs.h"
#include "bin/train/replies.h"

static bool wants(const struct train_job *train_job, const char *format)
{
    return g_ascii_strcasecmp(train_job->request->export_data->format, format) == 0;
}

static int prepare(struct train_job *train_job, struct error *error)
{
    const Vsel__Export *asked = train_job->request->export_data;
    train_job->selection = (struct selection){asked->dataset, "", asked->logics, asked->n_logics,
                                              .solvers = asked->solver};
    train_job->limit_s = asked->timeout_s;
    if (!wants(train_job, "") && !wants(train_job, "csv") && !wants(train_job, "aslib"))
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
static int run(struct train_job *train_job, struct dataset *dataset, struct error *error)
{
    struct export_sink sink = {send_file,
                               (char *)(train_job->kinds > 1 ? kind_name(dataset->kind) : "")};
    const char *name = train_job->selection.dataset;
    export_hide_paths(dataset);
    if (wants(train_job, "aslib"))
        return export_aslib(dataset, *name ? name : "vsel", sink, error);
    export_csv(dataset, sink);
    return 0;
}

const struct train_command export_job = {prepare, .run = run};
