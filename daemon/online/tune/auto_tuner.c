#include "online/tune/auto_tuner.h"

#include "base/log.h"
#include "solve/session.h"

#include <math.h>

enum {
    LEAST_SLOW = 24,
    MOST_SAMPLES = 200,
    SPOOL_PART = 2,    /* they may take this fraction of audit_spool_mib */
    LARGEST_PART = 16, /* and one of them this fraction of that */
    MOST_FAILURES = 4,
    FEW_AUDITS = 3,
};

#define SLOW_S 0.1
#define LONGEST_LIMIT_S 10.0

/* The least budget, in time limits. It doubles after each tuning that finds nothing. */
#define BUDGET_LIMITS 100

struct sample {
    struct tuning_input *input;
    uint8_t key[KEY_BYTES];
    uint64_t bytes;
    double limit_s;
    bool is_slow;
};

/* Returns its input. */
static struct tuning_input *take_oldest(struct auto_tuner *tuner, enum kind kind)
{
    g_autofree struct sample *sample = g_queue_pop_head(&tuner->samples[kind]);
    tuner->bytes -= sample->bytes;
    return sample->input;
}

static void end_tuning(struct auto_tuner *tuner)
{
    if (!tuner->tuning)
        return;
    double spent_s = tuning_close(g_steal_pointer(&tuner->tuning));
    tuner->credit_s -= spent_s;
    tuner->auditor->background_cpu_s += spent_s;
    tuner->rests_until_s = tuner->auditor->background_cpu_s + spent_s;
    auditor_resume(tuner->auditor);
}

static void on_ended(void *owner, const struct tuning_result *result)
{
    struct auto_tuner *tuner = owner;
    tuner->failures = result->selector ? 0 : MIN(tuner->failures + 1, MOST_FAILURES);
    if (result->selector)
        log_line("tuned for %s: m%" G_GINT64_FORMAT
                 " is now in use, with %.2f of the PAR-2 on %u checks that were set aside",
                 kind_name(result->kind), result->selector,
                 result->after.par2_s / result->before.par2_s, result->set_aside);
    else if (result->outcome)
        log_line("tuned for %s, and changed nothing: %s", kind_name(result->kind), result->outcome);
    end_tuning(tuner);
}

static void start(struct auto_tuner *tuner, enum kind kind, double limit_s)
{
    static const struct tuning_events events = {.ended = on_ended};
    struct tuning_order order = {g_ptr_array_new_with_free_func((GDestroyNotify)tuning_input_free),
                                 limit_s, tuner->credit_s, .seed = g_random_int()};
    while (tuner->samples[kind].head)
        g_ptr_array_add(order.inputs, take_oldest(tuner, kind));
    auditor_pause(tuner->auditor);
    tuner->tuning = tuning_start(&tuner->site, &order, &events, tuner);
}

struct tally {
    unsigned slow, quick;
    double limit_s; /* the mean of the slow ones' */
    bool has_key;
};

static struct tally count_samples(const GQueue *samples, const uint8_t *key)
{
    struct tally tally = {0};
    for (GList *link = samples->head; link; link = link->next) {
        const struct sample *sample = link->data;
        tally.quick += !sample->is_slow;
        tally.slow += sample->is_slow;
        tally.limit_s += sample->is_slow ? (sample->limit_s - tally.limit_s) / tally.slow : 0;
        tally.has_key |= memcmp(sample->key, key, KEY_BYTES) == 0;
    }
    return tally;
}

static void keep(struct auto_tuner *tuner, const struct report *report, const char *name,
                 const char *label, uint32_t owner)
{
    struct sample *sample = g_new(struct sample, 1);
    struct goal_input input = {report->session ? session_print_check(report->session) : NULL,
                               report->c_goal};
    *sample = (struct sample){tuning_input_new(input, name, label, owner), .bytes = report->bytes,
                              .limit_s = fmin(report->limit_s, LONGEST_LIMIT_S),
                              .is_slow = report->check->wall_s >= SLOW_S};
    memcpy(sample->key, report->key, KEY_BYTES);
    if (report->c_goal)
        c_task_ref(report->c_goal->task);
    g_queue_push_tail(&tuner->samples[report->kind], sample);
    tuner->bytes += sample->bytes;
}

static bool has_search_space(const struct eligible_set *eligible)
{
    const GArray *candidates = eligible->candidates;
    for (guint i = 0; i < candidates->len; i++)
        if (g_array_index(candidates, struct candidate, i)
                .configuration->solver->search.choices.count)
            return true;
    return false;
}

/* Some quick requests are kept too, or the new selector might slow them down unnoticed. */
void auto_tuner_consider(struct auto_tuner *tuner, const struct report *report, const char *name,
                         const char *label, uint32_t owner)
{
    const struct settings *settings = &tuner->site.context->config->settings;
    const struct check_result *check = report->check;
    uint64_t room = settings->audit_spool_mib * MIB / SPOOL_PART;
    GQueue *samples = &tuner->samples[report->kind];
    if (!report->planned || !report->eligible || report->repeats || !check->runs->len ||
        report->bytes > room / LARGEST_PART || !has_search_space(report->eligible) ||
        tuner->site.selectors->active[report->kind].rollout.frozen)
        return;
    struct tally tally = count_samples(samples, report->key);
    if (!tally.has_key && (check->wall_s >= SLOW_S || 2 * tally.quick < tally.slow))
        keep(tuner, report, name, label, owner);
    while (samples->length > MOST_SAMPLES || (samples->head && tuner->bytes > room))
        tuning_input_free(take_oldest(tuner, report->kind));

    double needed_s = ldexp(BUDGET_LIMITS * tally.limit_s, (int)tuner->failures);
    if (tuner->credit_s < needed_s)
        tuner->credit_s += audit_budget_divert(&tuner->auditor->budget, settings->audit_cpu,
                                               runs_cpu_s(check->runs));
    bool rests = tuner->auditor->waiting.length > FEW_AUDITS &&
                 tuner->auditor->background_cpu_s < tuner->rests_until_s;
    if (!tuner->tuning && !rests && samples->head && tally.slow >= LEAST_SLOW &&
        tuner->credit_s >= needed_s)
        start(tuner, report->kind, tally.limit_s);
}

void auto_tuner_abandon(struct auto_tuner *tuner)
{
    end_tuning(tuner);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        while (tuner->samples[kind].head)
            tuning_input_free(take_oldest(tuner, kind));
}
