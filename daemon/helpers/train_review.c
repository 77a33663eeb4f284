/* The job of an unattended review. */
#include "helpers/train_jobs.h"
#include "helpers/train_replies.h"
#include "model/model_file.h"
#include "server/wire_values.h"
#include "train/review.h"

static void reply_results(const struct review *review)
{
    g_autofree char *id = wire_model_id(review->decision.model);
    Vsel__Decision decision = wire_decision(&review->decision);
    decision.model = id;
    decision.trial = (uint64_t)review->trial;
    reply_send(FRAME_REPLY(DECISION, decision, &decision));
    if (!review->file)
        return;
    Vsel__Model model = wire_model(&review->next);
    reply_send(FRAME_REPLY(MODEL, model, &model));
}

int review_job(const struct errand *errand, struct error *error)
{
    const Vsel__Review *asked = errand->request->review;
    g_autofree char *folder = g_build_filename(errand->state_dir, MODEL_FOLDER, NULL);
    g_autoptr(GArray) installed = g_array_new(FALSE, FALSE, sizeof(struct dataset_solver));
    g_autofree struct solver *profiles = g_new0(struct solver, asked->n_installed + 1);
    for (size_t s = 0; s < asked->n_installed; s++) {
        const Vsel__Installed *given = asked->installed[s];
        struct dataset_solver solver = {g_intern_string(given->name),
                                        g_intern_string(given->version)};
        g_array_append_val(installed, solver);
        profiles[s].in_grid = given->in_grid;
        profiles[s].shares =
            (struct weights){{(const char **)given->logics, given->n_logics}, given->shares};
    }
    struct review review = {errand->db, folder, (enum kind)kind_parse(asked->kind), installed,
                            .profiles = profiles};
    int r = review_run(&review, error);
    if (r == 0)
        reply_results(&review);
    g_free(review.file);
    return r;
}
