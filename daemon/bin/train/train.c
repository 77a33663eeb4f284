/* The job of train. */
#include "base/file.h"
#include "base/paths.h"
#include "bin/train/jobs.h"
#include "bin/train/replies.h"
#include "selector/selector_file.h"
#include "train/choose.h"
#include "train/fit.h"
#include "train/mapping.h"
#include "train/traffic.h"

#include <unistd.h>

#define CHOOSING_SHARE 0.85

static char *selectors_folder(const struct train_job *train_job)
{
    return g_build_filename(train_job->state_dir, SELECTOR_FOLDER, NULL);
}

static int prepare(struct train_job *train_job, struct error *error)
{
    const Vsel__Train *asked = train_job->request->train;
    train_job->selection = (struct selection){asked->dataset, "", asked->logics, asked->n_logics,
                                              .solvers = asked->solver};
    bool compares = !*asked->method && !*asked->extend;
    if (*asked->split && (!compares || (g_ascii_strcasecmp(asked->split, "random") != 0 &&
                                        g_ascii_strcasecmp(asked->split, "grouped") != 0)))
        return error_set(error, -EINVAL,
                         "--split is random or grouped, and is for training with no --method");
    if (*asked->extend ? *asked->method || *asked->plan : *asked->plan && compares)
        return error_set(error, -EINVAL, "--plan needs --method, and --extend takes neither");
    if (*asked->extend) {
        g_autofree char *folder = selectors_folder(train_job);
        return selector_load(folder, asked->extend, &train_job->base, error) < 0 ? -EIO : 0;
    }
    g_array_set_size(train_job->methods, !compares);
    return compares ? 0
                    : method_parse(asked->method, asked->plan,
                                   &g_array_index(train_job->methods, struct method, 0), error);
}

static int save(const struct train_job *train_job, const Stored__Selector *selector,
                uint32_t instances, struct error *error)
{
    g_autofree char *folder = selectors_folder(train_job);
    g_autofree char *file = NULL;
    if (selector_save(selector, folder, &file, error) < 0)
        return -EIO;
    Vsel__Model saved = VSEL__MODEL__INIT;
    saved.file = file;
    saved.kind = selector->kind;
    saved.method = selector->method;
    saved.dataset = train_job->request->train->dataset;
    saved.instances = instances;
    saved.imported = selector->imported;
    reply_send(FRAME_REPLY(MODEL, model, &saved));
    return 0;
}

static int extend(const struct train_job *train_job, const struct dataset *dataset,
                  struct error *error)
{
    Stored__Selector *selector = train_job->base;
    if ((bool)selector->imported != dataset->imported)
        return error_set(error, -EINVAL, "that selector was trained on %s runs, and these are not",
                         selector->imported ? "imported" : "this machine's");
    uint32_t before = selector->parts[0]->instances;
    int added = fit_more(selector, dataset, error);
    if (added < 0)
        return added;
    selector->parts[0]->instances = before + (uint32_t)added;
    return save(train_job, selector, selector->parts[0]->instances, error);
}

static struct method compare(const struct train_job *train_job, const struct dataset *dataset)
{
    const Vsel__Train *asked = train_job->request->train;
    struct evaluation how = {
        .split = g_ascii_strcasecmp(asked->split, "random") == 0 ? SPLIT_RANDOM : SPLIT_MIXED,
        .folds = EVALUATION_FOLDS,
        .cores = 1,
        .overhead = true,
        .seed = asked->seed,
        .fraction = train_job_fraction(train_job) * CHOOSING_SHARE,
    };
    struct choice choice;
    choose_method(dataset, how, &choice);
    if (choice.compared)
        reply_scores(&choice.comparison);
    choice_done(&choice);
    return choice.methods[choice.chosen];
}

static char *checkpoint_folder(const struct train_job *train_job, const struct method *method)
{
    const Vsel__Train *asked = train_job->request->train;
    g_autoptr(GString) run = g_string_new(NULL);
    g_string_printf(run, "%s %u %s %s", method->name, asked->seed, asked->dataset, asked->solver);
    for (size_t i = 0; i < asked->n_logics; i++)
        g_string_append_printf(run, " %s", asked->logics[i]);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, run->str, -1);
    return g_build_filename(train_job->state_dir, "checkpoints", name, NULL);
}

static void remove_checkpoints(const char *folder)
{
    g_autoptr(GPtrArray) paths = NULL;
    if (file_list(folder, &paths, &(struct error){""}) < 0)
        return;
    for (size_t i = 0; i < paths->len; i++)
        unlink(paths->pdata[i]);
    rmdir(folder);
}

static void drop_unseen(const Vsel__Train *asked, struct dataset *dataset)
{
    for (guint i = dataset->instances->len; i-- > 0;) {
        uint64_t id = ((struct instance *)dataset->instances->pdata[i])->id;
        size_t at = 0;
        while (at < asked->n_unseen && asked->unseen[at] != id)
            at++;
        if (at < asked->n_unseen && dataset->instances->len > 1)
            g_ptr_array_remove_index(dataset->instances, i);
    }
}

static int run(struct train_job *train_job, struct dataset *dataset, struct error *error)
{
    const Vsel__Train *asked = train_job->request->train;
    if (*asked->kind && kind_parse(asked->kind) != (int)dataset->kind)
        return 0;
    drop_unseen(asked, dataset);
    int r =
        asked->n_mappings ? mapping_apply(dataset, asked->mappings, asked->n_mappings, error) : 0;
    if (r < 0 || train_job->base)
        return r < 0 ? r : extend(train_job, dataset, error);

    bool named = train_job->methods->len;
    struct method method =
        named ? g_array_index(train_job->methods, struct method, 0) : compare(train_job, dataset);
    traffic_prepare(dataset, asked->seed);
    g_autofree char *checkpoints = checkpoint_folder(train_job, &method);
    struct fitting how = {
        dataset,     &method,
        asked->seed, .explains = dataset->kind != KIND_TABLE,
        checkpoints, train_job_fraction(train_job) * (named ? 1 : 1 - CHOOSING_SHARE)};
    Stored__Selector *selector = fit_selector(&how, dataset->instances);
    r = save(train_job, selector, dataset->instances->len, error);
    stored__selector__free_unpacked(selector, NULL);
    if (r == 0)
        remove_checkpoints(checkpoints);
    return r;
}

const struct train_command training_job = {prepare, .run = run};
