/* stream SOURCE DATASET STATE SCENARIO SEED LANES [LOGIC...]
 *
 * Serves the queries of a data set in the state folder SOURCE, one after another, to an empty log
 * in STATE. The daemon's own code plans, audits, trains and decides; only the solvers are replayed,
 * and it is told only what their runs would have shown. A third of the way in, SCENARIO happens:
 *
 *   steady   nothing
 *   shift    the families change to others
 *   slow     the best solver of each logic becomes 30 times as slow
 *   bad      a selector that picks the worst solver is imported; at two thirds it is forced in
 *
 * It prints a line for each query and for each decision. */
#include "base/clock.h"
#include "base/paths.h"
#include "online/audit_budget.h"
#include "schedule/replay.h"
#include "selector/selector_file.h"
#include "solve/kinds.h"
#include "store/audits.h"
#include "store/examples.h"
#include "train/fit.h"
#include "train/learners/training_set.h"
#include "train/review.h"

#include <math.h>
#include <sodium.h>
#include <stdio.h>

#define SLOWDOWN 30

struct site {
    struct dataset truth;
    struct database db;
    char *selectors_folder;
    size_t lanes;
    GRand *random;
    struct audit_budget budget;
    struct rollout rollout;
    struct selector *selectors[3]; /* the incumbent, and those on trial */
    size_t selector_count;
    struct selector *stale; /* that served a third of the way in */
    double served_s, background_s;
};

/* A query, over the solvers that are eligible for it. */
struct query {
    const struct instance *instance;
    struct selector_input selector_input;
    struct observation *observations;
};

static struct error error;

static void must(int result)
{
    if (result < 0) {
        fprintf(stderr, "stream: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static struct selector *open_selector(struct site *site, int64_t id)
{
    g_autofree char *file = catalog_selector_file(&site->db, id);
    struct selector *selector = NULL;
    must(file ? selector_open(site->selectors_folder, file, kind_feature_names, &selector, &error)
              : 0);
    return selector;
}

static void close_selectors(struct site *site)
{
    for (; site->selector_count; site->selector_count--)
        g_clear_pointer(&site->selectors[site->selector_count - 1], selector_unref);
}

static int64_t decide(struct site *site, struct decision *decision,
                      const struct selector_entry *next)
{
    int64_t added = rollout_decide(&site->db, decision, next);
    must(database_result(&site->db, &error));
    printf("decision %s %" G_GINT64_FORMAT " %d %.3f %.3f %.0f %.0f\n",
           action_name(decision->action), decision->selector, decision->automatic,
           ab_test_gain(&decision->ab_test), decision->ab_test.gain_low,
           decision->ab_test.instances, decision->ab_test.groups);
    close_selectors(site);
    site->rollout = rollout_read(&site->db, KIND_SMT);
    site->selectors[site->selector_count++] = open_selector(site, site->rollout.incumbent);
    if (site->rollout.challenger)
        site->selectors[site->selector_count++] = open_selector(site, site->rollout.challenger);
    if (site->rollout.watching)
        site->selectors[site->selector_count++] = open_selector(site, site->rollout.previous);
    return added;
}

/* No profile describes these solvers, so the built-in schedule gives all the same share. */
static void review(struct site *site)
{
    static const char *any = "*";
    static double one = 1;
    g_autofree struct configuration *configurations =
        g_new0(struct configuration, site->truth.solvers->len);
    for (size_t s = 0; s < site->truth.solvers->len; s++)
        configurations[s].shares = (struct weights){{&any, 1}, &one};
    struct review review = {
        &site->db,          site->selectors_folder, KIND_SMT,
        kind_feature_names, site->truth.solvers,    .configurations = configurations};
    double started_s = clock_read_s(CLOCK_PROCESS_CPUTIME_ID);
    must(review_run(&review, &error));
    double cpu_s = clock_read_s(CLOCK_PROCESS_CPUTIME_ID) - started_s;
    site->background_s += cpu_s;
    site->budget.credit_s -= cpu_s;
    decide(site, &review.decision, review.file ? &review.next : NULL);
    g_free(review.file);
}

/* Adds the run that the solver makes in that time, and returns how long it is. */
static double reveal(const struct query *query, size_t solver, double limit_s, double probability,
                     GArray *runs)
{
    struct observation observation = query->observations[solver];
    bool ends = observation.state > OBSERVATION_CENSORED && observation.time_s <= limit_s;
    bool solves = ends && observation.state == OBSERVATION_SOLVED;
    double time_s = ends ? observation.time_s : limit_s;
    struct run run = {query->selector_input.entries[solver].id.name,
                      query->selector_input.entries[solver].id.version,
                      solves ? RUN_SAT
                      : ends ? RUN_UNKNOWN
                             : RUN_CENSORED,
                      solves,
                      time_s,
                      time_s,
                      .launch_probability = probability};
    g_array_append_val(runs, run);
    return time_s;
}

static void audit(struct site *site, const struct query *query, const struct record *record,
                  const struct race_summary *served, struct audit_order order)
{
    const GArray *known = g_array_index(record->checks, struct check_result, 0).runs;
    g_autofree double *limits_s = audit_limits(&order, served, &query->selector_input, known,
                                               site->selectors, site->selector_count);
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    double cpu_s = 0;
    for (size_t s = 0; s < query->selector_input.count; s++)
        cpu_s += limits_s[s] > 0 ? reveal(query, s, limits_s[s], 1, runs) : 0;
    struct audit audit = audit_describe(&order, served, &query->selector_input);
    audit.trial = site->rollout.trial;
    audit.runs = runs;
    memcpy(audit.uid, record->uid, sizeof audit.uid);
    audits_write(&site->db, &audit);
    g_array_unref(audit.eligible);
    audit_budget_settle(&site->budget, &order, cpu_s);
    site->background_s += cpu_s;
    if (rollout_is_due(&site->db, KIND_SMT))
        review(site);
}

static struct record *record_of(const struct site *site, const struct instance *instance)
{
    struct record *record = record_new(PURPOSE_SOLVE, 0, instance->name, "", "");
    memcpy(record->hash, &instance->id, sizeof instance->id);
    record->logic = g_strdup(instance->logic);
    record->limit_s = instance->limit_s;
    record->feature_names = site->truth.feature_names;
    record->feature_count = site->truth.feature_count;
    record->features = g_memdup2(instance->features, record->feature_count * sizeof(float));
    g_array_set_size(record->checks, 1);
    check_result_init(&g_array_index(record->checks, struct check_result, 0));
    return record;
}

/* Returns its PAR-2. */
static double serve(struct site *site, const struct query *query)
{
    size_t solvers = query->selector_input.count;
    double limit_s = query->instance->limit_s, cpu_s = 0;
    g_autoptr(plan_t) plan =
        policy_plan(site->selectors[0], &query->selector_input, site->lanes, limit_s);
    plan_explore(plan, exploration_draw(solvers, site->random), limit_s);
    g_autofree double *used_s = g_new(double, solvers);
    struct observation end = replay_plan(plan, site->lanes, query->observations, solvers, limit_s,
                                         &(struct replay_details){.used_s = used_s});

    struct record *record = record_of(site, query->instance);
    struct check_result *check = &g_array_index(record->checks, struct check_result, 0);
    check->verdict = end.state == OBSERVATION_SOLVED ? VERDICT_SAT : VERDICT_UNKNOWN;
    check->wall_s = end.time_s;
    check->core_s = end.time_s * (double)site->lanes;
    for (size_t s = 0; s < solvers; s++)
        if (used_s[s] > 0)
            cpu_s += reveal(query, s, used_s[s], plan_launch_probability(plan, s), check->runs);
    must(record_write(&site->db, record, &error));

    struct race_summary served = race_summarise(check, solvers, site->lanes, limit_s);
    struct audit_order order = audit_draw(&site->budget, &served, site->random);
    audit_budget_earn(&site->budget, 1, cpu_s, limit_s);
    site->served_s += cpu_s;
    if (order.aim == AUDIT_TRIAL && site->selector_count == 1)
        audit_budget_settle(&site->budget, &order, 0);
    else if (order.aim)
        audit(site, query, record, &served, order);
    record_free(record);
    return observation_par2(end, limit_s);
}

static struct selector *fit(const struct site *site, const char *name, size_t count)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(rows, site->truth.instances->pdata[i]);
    struct method method = method_named(name);
    return selector_new(fit_selector(&(struct fitting){&site->truth, .method = &method}, rows),
                        site->truth.feature_names);
}

static double par2_under(const struct site *site, const struct selector *selector,
                         const struct query *query)
{
    double limit_s = query->instance->limit_s;
    g_autoptr(plan_t) plan = policy_plan(selector, &query->selector_input, site->lanes, limit_s);
    return observation_par2(replay_plan(plan, site->lanes, query->observations,
                                        query->selector_input.count, limit_s, NULL),
                            limit_s);
}

/* Among the data set's solvers. */
static size_t best_solver(const struct selector *selector, const char *logic)
{
    const Stored__Part *part = selector_part(selector, logic);
    part = part ? part : selector_part(selector, "");
    size_t best = 0;
    for (size_t c = 0; c < part->n_solvers; c++)
        best = part->mean_costs[c] < part->mean_costs[best] ? c : best;
    return part->solvers[best];
}

static void slow_down(struct site *site, const struct selector *best, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        struct instance *instance = site->truth.instances->pdata[i];
        instance->observations[best_solver(best, instance->logic)].time_s *= SLOWDOWN;
    }
}

static int64_t import_bad_selector(struct site *site)
{
    g_autoptr(selector_t) selector = fit(site, METHOD_SINGLE_BEST, site->truth.instances->len);
    for (size_t p = 0; p < selector->stored->n_parts; p++)
        for (size_t c = 0; c < selector->stored->parts[p]->n_solvers; c++)
            selector->stored->parts[p]->mean_costs[c] =
                1 - selector->stored->parts[p]->mean_costs[c];
    g_autofree char *file = NULL;
    must(selector_save(selector->stored, site->selectors_folder, &file, &error));
    return decide(
        site, &(struct decision){.action = ACTION_IMPORT},
        &(struct selector_entry){.file = file, .kind = "smt", .method = "", .dataset = ""});
}

/* For a shift, the queries of random families make up the first third. */
static void shuffle(struct site *site, bool shifts)
{
    GPtrArray *all = site->truth.instances;
    g_autofree uint32_t *order = indices_new(all->len, site->random);
    g_autofree void **old = g_memdup2(all->pdata, all->len * sizeof *old);
    g_autoptr(GHashTable) early = g_hash_table_new(NULL, NULL);
    for (size_t i = 0, taken = 0; shifts && taken < all->len / 3; i++) {
        const char *family = ((struct instance *)old[order[i]])->family;
        for (size_t k = 0; !g_hash_table_contains(early, family) && k < all->len; k++)
            taken += ((struct instance *)old[k])->family == family;
        g_hash_table_add(early, (char *)family);
    }
    size_t at = 0;
    for (int wanted = 1; wanted >= 0; wanted--)
        for (size_t i = 0; i < all->len; i++)
            if (g_hash_table_contains(early, ((struct instance *)old[order[i]])->family) == wanted)
                all->pdata[at++] = old[order[i]];
}

static void pose(struct site *site, const struct instance *instance,
                 const struct selector *informed)
{
    size_t solvers = site->truth.solvers->len;
    g_autofree struct selector_candidate *entries = g_new(struct selector_candidate, solvers);
    g_autofree struct observation *observations = g_new(struct observation, solvers);
    struct query query = {
        instance, {instance->logic, entries, .features = instance->features}, observations};
    double limit_s = instance->limit_s, least_s = INFINITY;
    for (size_t s = 0; s < solvers; s++) {
        struct configuration_id solver = dataset_solver_at(&site->truth, s);
        least_s = fmin(least_s, observation_par2(instance->observations[s], limit_s));
        observations[query.selector_input.count] = instance->observations[s];
        if (instance->observations[s].state != OBSERVATION_MISSING)
            entries[query.selector_input.count++] = (struct selector_candidate){solver, .share = 1};
    }
    int64_t selector = site->rollout.incumbent;
    double par2 = serve(site, &query);
    printf(
        "query %" G_GINT64_FORMAT " %.2f %.2f %.2f %.2f %.2f %.2f %.0f %.0f\n", selector, par2,
        par2_under(site, informed, &query), par2_under(site, NULL, &query),
        observation_par2(instance->observations[best_solver(informed, instance->logic)], limit_s),
        least_s, par2_under(site, site->stale, &query), site->served_s, site->background_s);
}

/* A race cannot tell that a verdict is wrong, and the rules of trust are not replayed. So for all
 * that are compared, a wrong verdict is none. */
static void load_truth(struct site *site, const char *folder, struct selection selection)
{
    struct database source;
    must(database_open(&source, folder, false, &error));
    dataset_init(&site->truth, kind_feature_names(KIND_SMT));
    must(examples_load(&source, &selection, &site->truth, &error));
    database_close(&source);
    site->truth.imported = false;
    for (size_t i = 0; i < site->truth.instances->len; i++) {
        struct observation *observations =
            ((struct instance *)site->truth.instances->pdata[i])->observations;
        for (size_t s = 0; s < site->truth.solvers->len; s++)
            observations[s].state = observations[s].state == OBSERVATION_WRONG
                                        ? OBSERVATION_FAILED
                                        : observations[s].state;
    }
}

/* The informed selector has the full results of the first two thirds, as they are after the
 * change. */
static void run(struct site *site, const char *scenario)
{
    size_t count = site->truth.instances->len, third = count / 3;
    shuffle(site, g_str_equal(scenario, "shift"));
    g_autoptr(selector_t) best = fit(site, METHOD_SINGLE_BEST, count);
    g_autoptr(GPtrArray) before = g_ptr_array_new_with_free_func(g_free);
    size_t bytes = site->truth.solvers->len * sizeof(struct observation);
    for (size_t i = 0; i < third; i++)
        g_ptr_array_add(
            before,
            g_memdup2(((struct instance *)site->truth.instances->pdata[i])->observations, bytes));
    slow_down(site, best, 0, g_str_equal(scenario, "slow") ? count : 0);
    g_autoptr(selector_t) informed = fit(site, METHOD_SCHEDULE, 2 * third);

    int64_t bad = 0;
    for (size_t i = 0; i < count; i++) {
        struct instance *instance = site->truth.instances->pdata[i];
        if (i < third)
            memcpy(instance->observations, before->pdata[i], bytes);
        if (i == third && site->selectors[0])
            site->stale = selector_ref(site->selectors[0]);
        if (g_str_equal(scenario, "bad") && i == third)
            bad = import_bad_selector(site);
        if (bad && i == 2 * third)
            decide(site, &(struct decision){.action = ACTION_PROMOTE, .selector = bad}, NULL);
        pose(site, instance, informed);
    }
}

int main(int argc, char **argv)
{
    if (argc < 7 || sodium_init() < 0)
        must(error_set(&error, -EINVAL, "see the head of stream.c for the arguments"));
    struct site site = {
        .selectors_folder = g_build_filename(argv[3], SELECTOR_FOLDER, NULL),
        .random = g_rand_new_with_seed((guint32)g_ascii_strtoull(argv[5], NULL, 10)),
        .lanes = (size_t)g_ascii_strtoull(argv[6], NULL, 10),
        .selector_count = 1,
    };
    load_truth(&site, argv[1],
               (struct selection){argv[2], "", argv + 7, .logic_count = (size_t)argc - 7});
    must(database_open(&site.db, argv[3], true, &error));
    audit_budget_open(&site.budget, 1, 0);
    database_run(&site.db, "BEGIN", "");
    run(&site, argv[4]);
    database_run(&site.db, "COMMIT", "");
    must(database_result(&site.db, &error));
    close_selectors(&site);
    g_clear_pointer(&site.stale, selector_unref);
    database_close(&site.db);
    dataset_done(&site.truth);
    g_rand_free(site.random);
    g_free(site.selectors_folder);
    return 0;
}
