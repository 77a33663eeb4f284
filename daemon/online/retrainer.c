#include "online/retrainer.h"

#include "base/clock.h"
#include "base/log.h"

#define RETRY_S 600

struct retrain_job {
    struct retrainer *retrainer;
    void *review; /* NULL once it has ended */
    struct review_result result;
    GStringChunk *texts; /* of the result */
    struct selector_swap *swap;
};

static void end_job(struct retrain_job *job)
{
    struct retrainer *retrainer = job->retrainer;
    retrainer->job = NULL;
    g_string_chunk_free(job->texts);
    selector_swap_free(job->swap);
    g_free(job);
    auditor_resume(retrainer->auditor);
    store_release(retrainer->context->store);
}

static void log_change(const struct decision *decision)
{
    g_autofree char *id = g_strdup_printf("m%" G_GINT64_FORMAT, decision->selector);
    log_line("%s, for %s: vsel now uses %s, because %s", action_name(decision->action),
             kind_name(decision->kind), decision->selector ? id : "the default plans",
             decision->reason);
}

/* If an operator has decided something meanwhile, the review was of another trial. */
static int store_decision(struct database *db, void *data, struct error *error)
{
    (void)error;
    struct retrain_job *job = data;
    struct decision *decision = &job->result.decision;
    const struct selector_entry *next = job->result.next.file ? &job->result.next : NULL;
    if (rollout_read(db, decision->kind).trial != job->result.trial) {
        if (next)
            selectors_discard_file_now(job->retrainer->selectors, db, next->file);
        return 0;
    }
    if (decision->action == ACTION_PROMOTE || decision->action == ACTION_ROLL_BACK)
        log_change(decision);
    rollout_decide(db, decision, next);
    if (decision->action != ACTION_WAIT)
        job->swap = selectors_read_decided(job->retrainer->selectors, db);
    return 0;
}

/* NULL for a success. */
static void note_failure(struct retrainer *retrainer, const char *why)
{
    g_autofree char *problem = why ? g_strconcat("retraining failed: ", why, NULL) : NULL;
    problems_set(retrainer->context->problems, PROBLEM_LEARNING, problem);
    retrainer->not_before_s = why ? clock_now_s() + RETRY_S : 0;
}

static void on_stored(void *data, int result, const struct error *error)
{
    struct retrain_job *job = data;
    note_failure(job->retrainer, result < 0 ? error->message : NULL);
    if (result == 0)
        selectors_apply_swap(job->retrainer->selectors, g_steal_pointer(&job->swap));
    end_job(job);
}

static void close_review(struct retrain_job *job)
{
    struct retrainer *retrainer = job->retrainer;
    auditor_charge(retrainer->auditor, retrainer->reviewer.close(g_steal_pointer(&job->review)));
}

static void on_reviewed(void *owner, const struct review_result *result, const char *failure)
{
    struct retrain_job *job = owner;
    if (!result) {
        note_failure(job->retrainer, failure);
        retrainer_abandon(job->retrainer);
        return;
    }
    job->result = *result;
    struct selector_entry *next = &job->result.next;
    const char **texts[] = {&next->file, &next->kind, &next->method, &next->dataset};
    for (size_t i = 0; next->file && i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_string_chunk_insert(job->texts, *texts[i]);
    close_review(job);
    store_submit(job->retrainer->context->store, store_decision, on_stored, job);
}

void retrainer_review(struct retrainer *retrainer, enum kind kind)
{
    if (retrainer->job || retrainer->selectors->active[kind].rollout.frozen ||
        clock_now_s() < retrainer->not_before_s)
        return;
    struct retrain_job *job = retrainer->job = g_new(struct retrain_job, 1);
    *job = (struct retrain_job){retrainer, .texts = g_string_chunk_new(64)};
    /* The review may put another selector on trial, and the next audits should serve that one. */
    auditor_pause(retrainer->auditor);
    store_hold(retrainer->context->store);
    job->review = retrainer->reviewer.start(
        retrainer->reviewer.self,
        (struct review_order){kind, &retrainer->group, .priority = PRIORITY_IDLE}, on_reviewed,
        job);
}

void retrainer_abandon(struct retrainer *retrainer)
{
    if (!retrainer->job || !retrainer->job->review)
        return;
    close_review(retrainer->job);
    end_job(retrainer->job);
}
