/* The job of train. */
#include "base/file.h"
#include "helpers/train_jobs.h"
#include "helpers/train_replies.h"
#include "model/model_file.h"
#include "train/choose.h"
#include "train/fit.h"
#include "train/mapping.h"
#include "train/traffic.h"

#include <unistd.h>

#define CHOOSING_SHARE 0.85

static char *models_folder(const struct errand *errand)
{
    return g_build_filename(errand->state_dir, MODEL_FOLDER, NULL);
}

static int prepare(struct errand *errand, struct error *error)
{
    const Vsel__Train *asked = errand->request->train;
    errand->selection = (struct selection){asked->dataset, "", asked->logics, asked->n_logics,
                                           .solvers = asked->solver};
    bool compares = !*asked->method && !*asked->extend;
    if (*asked->split && (!compares || (g_ascii_strcasecmp(asked->split, "random") != 0 &&
                                        g_ascii_strcasecmp(asked->split, "grouped") != 0)))
        return error_set(error, -EINVAL,
                         "--split is random or grouped, and is for training with no --method");
    if (*asked->extend ? *asked->method || *asked->plan : *asked->plan && compares)
        return error_set(error, -EINVAL, "--plan needs --method, and --extend takes neither");
    if (*asked->extend) {
        g_autofree char *folder = models_folder(errand);
        return model_load(folder, asked->extend, &errand->base, error) < 0 ? -EIO : 0;
    }
    g_array_set_size(errand->methods, !compares);
    return compares ? 0
                    : method_parse(asked->method, asked->plan,
                                   &g_array_index(errand->methods, struct method, 0), error);
}

static int save(const struct errand *errand, const Stored__Model *model, uint32_t instances,
                struct error *error)
{
    g_autofree char *folder = models_folder(errand);
    g_autofree char *file = NULL;
    if (model_save(model, folder, &file, error) < 0)
        return -EIO;
    Vsel__Model saved = VSEL__MODEL__INIT;
    saved.file = file;
    saved.kind = model->kind;
    saved.method = model->method;
    saved.dataset = errand->request->train->dataset;
    saved.instances = instances;
    saved.imported = model->imported;
    reply_send(FRAME_REPLY(MODEL, model, &saved));
    return 0;
}

static int extend(const struct errand *errand, const struct dataset *dataset, struct error *error)
{
    Stored__Model *model = errand->base;
    if ((bool)model->imported != dataset->imported)
        return error_set(error, -EINVAL, "that model is of %s runs, and these are not",
                         model->imported ? "imported" : "this machine's");
    uint32_t before = model->parts[0]->instances;
    int added = fit_more(model, dataset, error);
    if (added < 0)
        return added;
    model->parts[0]->instances = before + (uint32_t)added;
    return save(errand, model, model->parts[0]->instances, error);
}

static struct method compare(const struct errand *errand, const struct dataset *dataset)
{
    const Vsel__Train *asked = errand->request->train;
    struct evaluation how = {
        .split = g_ascii_strcasecmp(asked->split, "random") == 0 ? SPLIT_RANDOM : SPLIT_MIXED,
        .folds = EVALUATION_FOLDS,
        .cores = 1,
        .overhead = true,
        .seed = asked->seed,
        .share = errand_share(errand) * CHOOSING_SHARE,
    };
    struct choice choice;
    choose_method(dataset, how, &choice);
    if (choice.compared)
        reply_scores(&choice.comparison);
    choice_done(&choice);
    return choice.methods[choice.chosen];
}

static char *checkpoint_folder(const struct errand *errand, const struct method *method)
{
    const Vsel__Train *asked = errand->request->train;
    g_autoptr(GString) run = g_string_new(NULL);
    g_string_printf(run, "%s %u %s %s", method->name, asked->seed, asked->dataset, asked->solver);
    for (size_t i = 0; i < asked->n_logics; i++)
        g_string_append_printf(run, " %s", asked->logics[i]);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, run->str, -1);
    return g_build_filename(errand->state_dir, "checkpoints", name, NULL);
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

static int run(struct errand *errand, struct dataset *dataset, struct error *error)
{
    const Vsel__Train *asked = errand->request->train;
    int r =
        asked->n_mappings ? mapping_apply(dataset, asked->mappings, asked->n_mappings, error) : 0;
    if (r < 0 || errand->base)
        return r < 0 ? r : extend(errand, dataset, error);

    bool named = errand->methods->len;
    struct method method =
        named ? g_array_index(errand->methods, struct method, 0) : compare(errand, dataset);
    traffic_prepare(dataset, asked->seed);
    g_autofree char *checkpoints = checkpoint_folder(errand, &method);
    struct fitting how = {dataset,     &method,
                          asked->seed, .explains = dataset->kind != KIND_TABLE,
                          checkpoints, errand_share(errand) * (named ? 1 : 1 - CHOOSING_SHARE)};
    Stored__Model *model = fit_model(&how, dataset->instances);
    r = save(errand, model, dataset->instances->len, error);
    stored__model__free_unpacked(model, NULL);
    if (r == 0)
        remove_checkpoints(checkpoints);
    return r;
}

const struct job training_job = {prepare, .run = run};
