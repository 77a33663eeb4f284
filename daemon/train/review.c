#include "train/review.h"

#include "base/clock.h"
#include "schedule/replay.h"
#include "selector/encoding.h"
#include "selector/graph_bytes.h"
#include "selector/policy.h"
#include "selector/selector_file.h"
#include "store/examples.h"
#include "train/fit.h"
#include "train/traffic.h"

#include <math.h>

enum { LEAST_INSTANCES = 40, LEAST_GROUPS = 10, TRAINING_REQUESTS = 20000 };

#define LEAST_GAIN 0.02
#define MAX_PLANNING_S 0.02

static const char UNPROVEN[] = "its gain may be due to chance";

static const char *weakness_of(const struct ab_test *ab_test)
{
    if (ab_test->instances < LEAST_INSTANCES || ab_test->groups < LEAST_GROUPS)
        return "the audits that can judge it are too few, or too much alike";
    if (ab_test_gain(ab_test) < LEAST_GAIN)
        return ab_test_gain(ab_test) < 0 ? "it is slower" : "it gains less than 2%";
    return ab_test->gain_low > 0 ? NULL : UNPROVEN;
}

const char *review_objection(const struct ab_test *ab_test)
{
    if (ab_test->rival_wrong > ab_test->wrong)
        return "it gives more wrong answers";
    if (ab_test->planning_s > MAX_PLANNING_S)
        return "it takes too long to plan";
    if (weakness_of(ab_test))
        return weakness_of(ab_test);
    if (ab_test->rival_unsolved > ab_test->unsolved)
        return "it solves fewer inputs";
    return ab_test->rival_par2 < ab_test->fixed_par2 ? NULL : "the default plans are better";
}

/* Inputs are alike if they are of one logic, and each feature has about as many digits. */
static uint64_t cluster_of(const struct instance *audit, size_t features)
{
    uint64_t hash = g_str_hash(audit->logic);
    for (size_t f = 0; f < features; f++) {
        float value = audit->features[f];
        hash = hash * 1000003 + (value > 0 ? 1 + (uint64_t)log10f(1 + value) / 2 : 0);
    }
    return hash;
}

/* A site may well put all its work under one label. */
static bool has_enough_labels(const GPtrArray *audits)
{
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < audits->len; i++)
        g_hash_table_add(labels, (char *)((struct instance *)audits->pdata[i])->family);
    return g_hash_table_size(labels) >= LEAST_GROUPS;
}

struct contest {
    const struct review *review;
    const struct dataset *audits;
    const struct selector *incumbent, *rival;
};

static struct observation replay(const struct selector *selector,
                                 const struct selector_input *selector_input,
                                 const struct instance *audit,
                                 const struct observation *observations, double *planning_s)
{
    double started_s = clock_read_s(CLOCK_THREAD_CPUTIME_ID);
    g_autoptr(plan_t) plan = policy_plan(selector, selector_input, audit->lanes, audit->limit_s);
    *planning_s = clock_read_s(CLOCK_THREAD_CPUTIME_ID) - started_s;
    *planning_s += selector && rule_reads_graphs(selector->stored->rule) ? audit->graph_s : 0;
    struct observation observation =
        replay_plan(plan, audit->lanes, observations, selector_input->count, audit->limit_s, NULL);
    observation.time_s += (float)*planning_s;
    return observation;
}

static struct paired_sample compare_on(const struct contest *c, const struct instance *audit)
{
    size_t solvers = c->audits->solvers->len;
    g_autofree struct selector_candidate *entries = g_new(struct selector_candidate, solvers);
    g_autofree struct observation *observations = g_new(struct observation, solvers);
    g_autoptr(graph_t) graph = graph_from_bytes(audit->graph);
    struct selector_input selector_input = {audit->logic, entries, .graph = graph,
                                            .features = audit->features,
                                            .shipped = c->review->shipped};
    for (size_t s = 0; s < solvers; s++) {
        if (audit->observations[s].state == OBSERVATION_MISSING)
            continue;
        struct configuration_id solver = dataset_solver_at(c->audits, s);
        observations[selector_input.count] = audit->observations[s];
        entries[selector_input.count++] = (struct selector_candidate){
            solver, .share = configuration_share(&c->review->configurations[s], audit->logic)};
    }
    struct paired_sample sample = {.weight = 1 / audit->probability, .limit_s = audit->limit_s};
    sample.fixed = replay(NULL, &selector_input, audit, observations, &sample.planning_s);
    sample.incumbent =
        replay(c->incumbent, &selector_input, audit, observations, &sample.planning_s);
    sample.rival = replay(c->rival, &selector_input, audit, observations, &sample.planning_s);
    return sample;
}

/* One that cannot be read serves as none does. */
static struct selector *load(const struct review *review, int64_t id)
{
    g_autofree char *file = catalog_selector_file(review->db, id);
    struct selector *selector = NULL;
    if (file)
        selector_open(review->selectors_folder, file, review->feature_names, &selector,
                      &(struct error){""});
    return selector;
}

static struct ab_test run_ab_test(struct contest contest, int64_t rival, uint32_t seed)
{
    const GPtrArray *audits = contest.audits->instances;
    g_autoptr(selector_t) selector = load(contest.review, rival);
    contest.rival = selector;
    bool labelled = has_enough_labels(audits);
    g_autofree struct paired_sample *samples = g_new(struct paired_sample, audits->len + 1);
    for (size_t i = 0; i < audits->len; i++) {
        const struct instance *audit = audits->pdata[i];
        samples[i] = compare_on(&contest, audit);
        samples[i].group = labelled && *audit->family
                               ? g_str_hash(audit->family)
                               : cluster_of(audit, contest.audits->feature_count);
    }
    return ab_test_evaluate(samples, audits->len, seed);
}

static void decide(struct review *review, enum action action, int64_t selector, const char *reason)
{
    review->decision.action = action;
    review->decision.selector = selector;
    g_strlcpy(review->decision.reason, reason, sizeof review->decision.reason);
}

static void judge(struct review *review, const struct rollout *rollout,
                  const struct dataset *audits)
{
    g_autoptr(selector_t) incumbent = load(review, rollout->incumbent);
    struct contest contest = {review, audits, .incumbent = incumbent};
    struct ab_test *ab_test = &review->decision.ab_test;
    /* A few audits may all be of easy requests, and those decide little. So an early look ends a
     * trial only if the loser also solves less. */
    bool early = !rollout->looks;
    if (rollout->watching) {
        *ab_test = run_ab_test(contest, rollout->previous, (uint32_t)rollout->trial);
        bool loses =
            !weakness_of(ab_test) && (!early || ab_test->rival_unsolved < ab_test->unsolved);
        if (loses || ab_test->rival_wrong < ab_test->wrong) {
            decide(review, ACTION_ROLL_BACK, rollout->previous,
                   "it is better than the selector that replaced it");
            return;
        }
    }
    if (!rollout->challenger) {
        *ab_test = (struct ab_test){0};
        decide(review, rollout->watching && early ? ACTION_WAIT : ACTION_START, 0,
               "there are enough new audits");
        return;
    }
    *ab_test = run_ab_test(contest, rollout->challenger, (uint32_t)rollout->trial);
    const char *objection = review_objection(ab_test);
    bool hopeless = ab_test->gain_high < -LEAST_GAIN && ab_test->rival_unsolved > ab_test->unsolved;
    bool waits =
        early ? !hopeless : objection == UNPROVEN && rollout->looks + 1 < ROLLOUT_MAX_LOOKS;
    decide(review,
           waits       ? ACTION_WAIT
           : objection ? ACTION_REJECT
                       : ACTION_PROMOTE,
           rollout->challenger, objection ? objection : "it is faster on newer requests");
}

static int load_examples(const struct review *review, struct selection selection,
                         struct dataset *dataset, struct error *error)
{
    dataset_init(dataset, review->feature_names(review->kind));
    dataset->kind = review->kind;
    selection.dataset = selection.held_out = "";
    selection.installed = review->installed;
    int r = examples_load(review->db, &selection, dataset, error);
    return r == -ENOENT ? 0 : r;
}

static int train(struct review *review, struct dataset *log, struct error *error)
{
    uint32_t seed = (uint32_t)review->trial;
    struct method method = method_named(METHOD_SCHEDULE);
    traffic_prepare(log, seed);
    Stored__Selector *selector = fit_selector(
        &(struct fitting){log, &method, .seed = seed, .explains = true}, log->instances);
    int r = selector_save(selector, review->selectors_folder, &review->file, error);
    stored__selector__free_unpacked(selector, NULL);
    review->next = (struct selector_entry){.file = review->file,
                                           .kind = kind_name(review->kind),
                                           .method = METHOD_SCHEDULE,
                                           .dataset = "",
                                           .instances = log->instances->len,
                                           .automatic = true};
    return r;
}

int review_run(struct review *review, struct error *error)
{
    struct rollout rollout = rollout_read(review->db, review->kind);
    review->trial = rollout.trial;
    review->decision = (struct decision){
        .kind = review->kind, .automatic = true, .until = rollout_front(review->db)};
    struct dataset rows;
    int r = load_examples(review,
                          (struct selection){.graphs = true,
                                             .audits = OF_TRIAL,
                                             .trial = rollout.trial,
                                             .since = rollout.since,
                                             .until = review->decision.until},
                          &rows, error);
    if (r == 0)
        judge(review, &rollout, &rows);
    dataset_done(&rows);
    if (r < 0 || review->decision.action == ACTION_WAIT)
        return r;

    int64_t until = review->decision.until;
    int64_t since = examples_since(review->db, review->kind, TRAINING_REQUESTS, until);
    r = load_examples(review, (struct selection){.since = since, .until = until}, &rows, error);
    if (r == 0 && rows.instances->len)
        r = train(review, &rows, error);
    dataset_done(&rows);
    return r;
}
