#include "online/retrainer.h"

#include "base/clock.h"
#include "base/log.h"
#include "online/active_selectors.h"
#include "server/trainer_process.h"
#include "server/wire.h"

#include <unistd.h>

#define RETRY_S 600

struct retrain_job {
    struct retrainer *retrainer;
    struct helper *helper; /* NULL once it has ended */
    Vsel__Reply *decision, *selector;
    struct selector_swap *swap;
};

static void end_retrain_job(struct retrain_job *retrain_job)
{
    struct server *server = retrain_job->retrainer->server;
    retrain_job->retrainer->review = NULL;
    frame_free(retrain_job->decision);
    frame_free(retrain_job->selector);
    selector_swap_free(retrain_job->swap);
    g_free(retrain_job);
    auditor_wake(&server->auditor);
    server_release(server);
}

static void discard_file(const struct server *server, struct database *db, const char *file)
{
    g_autofree char *folder = selectors_folder(server);
    g_autofree char *path = g_build_filename(folder, file, NULL);
    if (!catalog_has_selector_file(db, file))
        unlink(path);
}

/* If an operator has decided something meanwhile, the review was of another trial. */
static int store_decision(struct database *db, void *data, struct error *error)
{
    (void)error;
    struct retrain_job *retrain_job = data;
    const Vsel__Decision *said = retrain_job->decision->decision;
    struct decision decision = wire_parse_decision(said);
    if (rollout_read(db, decision.kind).trial != (int64_t)said->trial) {
        if (retrain_job->selector)
            discard_file(retrain_job->retrainer->server, db, retrain_job->selector->model->file);
        return 0;
    }
    struct selector_entry next = retrain_job->selector
                                     ? wire_parse_selector(retrain_job->selector->model)
                                     : (struct selector_entry){0};
    rollout_decide(db, &decision, retrain_job->selector ? &next : NULL);
    if (decision.action == ACTION_PROMOTE || decision.action == ACTION_ROLL_BACK)
        log_line("%s, for %s: %s serves, as %s", said->action, said->kind,
                 *said->model ? said->model : "the fixed schedule", said->reason);
    if (decision.action != ACTION_WAIT)
        retrain_job->swap = selectors_look(retrain_job->retrainer->server, db);
    return 0;
}

static void note_failure(struct retrainer *retrainer, const char *why)
{
    g_autofree char *problem = why ? g_strconcat("retraining failed: ", why, NULL) : NULL;
    server_set_problem(retrainer->server, PROBLEM_LEARNING, problem);
    retrainer->not_before_s = why ? clock_now_s() + RETRY_S : 0;
}

static void on_stored(void *data, int result, const struct error *error)
{
    struct retrain_job *retrain_job = data;
    note_failure(retrain_job->retrainer, result < 0 ? error->message : NULL);
    if (result == 0)
        selectors_apply_swap(retrain_job->retrainer->server, g_steal_pointer(&retrain_job->swap));
    end_retrain_job(retrain_job);
}

static void on_reply(void *owner, Vsel__Reply *reply)
{
    struct retrain_job *retrain_job = owner;
    if (reply->body_case == VSEL__REPLY__BODY_DECISION)
        retrain_job->decision = reply;
    else if (reply->body_case == VSEL__REPLY__BODY_MODEL)
        retrain_job->selector = reply;
    else
        frame_free(reply);
}

static void dismiss_helper(struct retrain_job *retrain_job)
{
    auditor_charge(&retrain_job->retrainer->server->auditor, helper_cpu_s(retrain_job->helper));
    g_clear_pointer(&retrain_job->helper, helper_close);
}

static void on_ended(void *owner, Vsel__Done__Code code, const char *message)
{
    struct retrain_job *retrain_job = owner;
    bool good = code == VSEL__DONE__CODE__OK && retrain_job->decision;
    if (!good)
        note_failure(retrain_job->retrainer, message);
    dismiss_helper(retrain_job);
    if (good)
        store_submit(retrain_job->retrainer->server->store, store_decision, on_stored, retrain_job);
    else
        end_retrain_job(retrain_job);
}

static GPtrArray *list_installed(const struct config *config, enum kind kind)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) configurations = configurations_usable(config, kind, true);
    for (size_t i = 0; i < configurations->len; i++) {
        const struct configuration *configuration = configurations->pdata[i];
        Vsel__Installed *installed = g_new(Vsel__Installed, 1);
        vsel__installed__init(installed);
        installed->name = (char *)configuration->name;
        installed->version = (char *)configuration->solver->version;
        installed->in_grid = configuration->in_grid;
        installed->n_logics = installed->n_shares = configuration->shares.keys.count;
        installed->logics = (char **)configuration->shares.keys.items;
        installed->shares = configuration->shares.values;
        g_ptr_array_add(list, installed);
    }
    return list;
}

void retrainer_review(struct retrainer *retrainer, enum kind kind)
{
    static const struct helper_events events = {on_reply, on_ended};
    struct server *server = retrainer->server;
    if (retrainer->review || server->active[kind].rollout.frozen || !server_may_learn(server) ||
        clock_now_s() < retrainer->not_before_s)
        return;
    g_autoptr(GPtrArray) installed = list_installed(server->config, kind);
    Vsel__Review review = VSEL__REVIEW__INIT;
    review.kind = (char *)kind_name(kind);
    review.n_installed = installed->len;
    review.installed = (Vsel__Installed **)installed->pdata;
    retrainer->review = g_new(struct retrain_job, 1);
    *retrainer->review = (struct retrain_job){.retrainer = retrainer};
    server_hold(server);
    retrainer->review->helper =
        helper_start(server, FRAME_REQUEST(REVIEW, review, &review),
                     (struct core_request){&retrainer->group, PRIORITY_IDLE, .wanted = 1}, &events,
                     retrainer->review);
}

void retrainer_abandon(struct retrainer *retrainer)
{
    if (!retrainer->review || !retrainer->review->helper)
        return;
    dismiss_helper(retrainer->review);
    end_retrain_job(retrainer->review);
}
