#include "server/coach.h"

#include "base/clock.h"
#include "base/log.h"
#include "server/helper.h"
#include "server/models.h"
#include "server/wire.h"

#include <unistd.h>

#define RETRY_S 600

struct sitting {
    struct coach *coach;
    struct helper *helper; /* NULL once it has ended */
    Vsel__Reply *decision, *model;
    struct turnover *turnover;
};

static void end_sitting(struct sitting *sitting)
{
    struct server *server = sitting->coach->server;
    sitting->coach->review = NULL;
    frame_free(sitting->decision);
    frame_free(sitting->model);
    turnover_free(sitting->turnover);
    g_free(sitting);
    auditor_wake(&server->auditor);
    server_release(server);
}

static void discard_file(const struct server *server, struct database *db, const char *file)
{
    g_autofree char *folder = models_folder(server);
    g_autofree char *path = g_build_filename(folder, file, NULL);
    if (!catalog_has_model_file(db, file))
        unlink(path);
}

/* If an operator has decided something meanwhile, the review was of another trial. */
static int store_decision(struct database *db, void *data, struct error *error)
{
    (void)error;
    struct sitting *sitting = data;
    const Vsel__Decision *said = sitting->decision->decision;
    struct decision decision = wire_parse_decision(said);
    if (course_read(db, decision.kind).trial != (int64_t)said->trial) {
        if (sitting->model)
            discard_file(sitting->coach->server, db, sitting->model->model->file);
        return 0;
    }
    struct model_entry next =
        sitting->model ? wire_parse_model(sitting->model->model) : (struct model_entry){0};
    course_decide(db, &decision, sitting->model ? &next : NULL);
    if (decision.action == ACTION_PROMOTE || decision.action == ACTION_ROLL_BACK)
        log_line("%s, for %s: %s serves, as %s", said->action, said->kind,
                 *said->model ? said->model : "the fixed schedule", said->reason);
    if (decision.action != ACTION_WAIT)
        sitting->turnover = models_look(sitting->coach->server, db);
    return 0;
}

static void note_failure(struct coach *coach, const char *why)
{
    g_autofree char *problem = why ? g_strconcat("retraining failed: ", why, NULL) : NULL;
    server_set_problem(coach->server, PROBLEM_LEARNING, problem);
    coach->not_before_s = why ? clock_now_s() + RETRY_S : 0;
}

static void on_stored(void *data, int result, const struct error *error)
{
    struct sitting *sitting = data;
    note_failure(sitting->coach, result < 0 ? error->message : NULL);
    if (result == 0)
        models_turn_over(sitting->coach->server, g_steal_pointer(&sitting->turnover));
    end_sitting(sitting);
}

static void on_reply(void *owner, Vsel__Reply *reply)
{
    struct sitting *sitting = owner;
    if (reply->body_case == VSEL__REPLY__BODY_DECISION)
        sitting->decision = reply;
    else if (reply->body_case == VSEL__REPLY__BODY_MODEL)
        sitting->model = reply;
    else
        frame_free(reply);
}

static void dismiss_helper(struct sitting *sitting)
{
    auditor_charge(&sitting->coach->server->auditor, helper_cpu_s(sitting->helper));
    g_clear_pointer(&sitting->helper, helper_close);
}

static void on_ended(void *owner, Vsel__Done__Code code, const char *message)
{
    struct sitting *sitting = owner;
    bool good = code == VSEL__DONE__CODE__OK && sitting->decision;
    if (!good)
        note_failure(sitting->coach, message);
    dismiss_helper(sitting);
    if (good)
        store_submit(sitting->coach->server->store, store_decision, on_stored, sitting);
    else
        end_sitting(sitting);
}

static GPtrArray *list_installed(const struct config *config, enum kind kind)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) solvers = config_usable(config, kind, true);
    for (size_t i = 0; i < solvers->len; i++) {
        const struct solver *solver = solvers->pdata[i];
        Vsel__Installed *installed = g_new(Vsel__Installed, 1);
        vsel__installed__init(installed);
        installed->name = (char *)solver->name;
        installed->version = (char *)solver->profile->version;
        installed->in_grid = solver->in_grid;
        installed->n_logics = installed->n_shares = solver->shares.keys.count;
        installed->logics = (char **)solver->shares.keys.items;
        installed->shares = solver->shares.values;
        g_ptr_array_add(list, installed);
    }
    return list;
}

void coach_review(struct coach *coach, enum kind kind)
{
    static const struct helper_events events = {on_reply, on_ended};
    struct server *server = coach->server;
    if (coach->review || server->standings[kind].course.frozen || !server_may_learn(server) ||
        clock_now_s() < coach->not_before_s)
        return;
    g_autoptr(GPtrArray) installed = list_installed(server->config, kind);
    Vsel__Review review = VSEL__REVIEW__INIT;
    review.kind = (char *)kind_name(kind);
    review.n_installed = installed->len;
    review.installed = (Vsel__Installed **)installed->pdata;
    coach->review = g_new(struct sitting, 1);
    *coach->review = (struct sitting){.coach = coach};
    server_hold(server);
    coach->review->helper = helper_start(server, FRAME_REQUEST(REVIEW, review, &review),
                                         (struct claim){&coach->group, PRIORITY_IDLE, .wanted = 1},
                                         &events, coach->review);
}

void coach_abandon(struct coach *coach)
{
    if (!coach->review || !coach->review->helper)
        return;
    dismiss_helper(coach->review);
    end_sitting(coach->review);
}
