/* The job of an unattended review. */
#include "train/review.h"
#include "base/paths.h"
#include "bin/train/jobs.h"
#include "bin/train/replies.h"
#include "selector/selector_file.h"
#include "selector/shipped.h"
#include "server/wire_values.h"
#include "solve/kinds.h"

static void reply_results(const struct review *review)
{
    g_autofree char *id = wire_selector_id(review->decision.selector);
    Vsel__Decision decision = wire_decision(&review->decision);
    decision.model = id;
    decision.trial = (uint64_t)review->trial;
    reply_send(FRAME_REPLY(DECISION, decision, &decision));
    if (!review->file)
        return;
    Vsel__Model selector = wire_selector(&review->next);
    reply_send(FRAME_REPLY(MODEL, model, &selector));
}

int review_job(const struct train_job *train_job, struct error *error)
{
    const Vsel__Review *asked = train_job->request->review;
    g_autofree char *folder = g_build_filename(train_job->state_dir, SELECTOR_FOLDER, NULL);
    g_autoptr(GArray) installed = g_array_new(FALSE, FALSE, sizeof(struct configuration_id));
    g_autofree struct configuration *configurations =
        g_new0(struct configuration, asked->n_installed + 1);
    for (size_t s = 0; s < asked->n_installed; s++) {
        const Vsel__Installed *given = asked->installed[s];
        struct configuration_id solver = {g_intern_string(given->name),
                                          g_intern_string(given->version),
                                          g_intern_string(given->flags)};
        g_array_append_val(installed, solver);
        configurations[s].in_grid = given->in_grid;
        configurations[s].shares =
            (struct weights){{(const char **)given->logics, given->n_logics}, given->shares};
    }
    struct review review = {train_job->db,      folder,    (enum kind)kind_parse(asked->kind),
                            kind_feature_names, installed, .configurations = configurations};
    review.shipped = asked->with_shipped ? selector_shipped(review.kind, kind_feature_names) : NULL;
    int r = review_run(&review, error);
    if (r == 0)
        reply_results(&review);
    g_free(review.file);
    return r;
}
