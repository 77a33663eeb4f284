/* stream SOURCE DATASET STATE SCENARIO SEED LANES [LOGIC...]
 *
 * Serves the queries of a data set in the state folder SOURCE, one after another, to an empty log
 * in STATE. The daemon's own code plans, audits, trains and decides; only the solvers are replayed,
 * and it is told only what their runs would have shown. A third of the way in, SCENARIO happens:
 *
 *   steady   nothing
 *   shift    the families change to others
 *   slow     the best solver of each logic becomes 30 times as slow
 *   bad      a model that picks the worst solver is imported; at two thirds it is forced in
 *
 * It prints a line for each query and for each decision. */
#include "base/clock.h"
#include "learn/lesson.h"
#include "model/kinds.h"
#include "model/model_file.h"
#include "model/replay.h"
#include "store/audits.h"
#include "store/examples.h"
#include "train/fit.h"
#include "train/review.h"

#include <math.h>
#include <sodium.h>
#include <stdio.h>

#define SLOWDOWN 30

struct site {
    struct dataset truth;
    struct database db;
    char *models_folder;
    size_t lanes;
    GRand *random;
    struct purse purse;
    struct course course;
    struct model *models[3]; /* the incumbent, and those on trial */
    size_t model_count;
    struct model *stale; /* that served a third of the way in */
    double served_s, background_s;
};

/* A query, over the solvers that are eligible for it. */
struct query {
    const struct instance *instance;
    struct occasion occasion;
    struct cell *cells;
};

static struct error error;

static void must(int result)
{
    if (result < 0) {
        fprintf(stderr, "stream: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static struct model *open_model(struct site *site, int64_t id)
{
    g_autofree char *file = catalog_model_file(&site->db, id);
    struct model *model = NULL;
    must(file ? model_open(site->models_folder, file, &model, &error) : 0);
    return model;
}

static void close_models(struct site *site)
{
    for (; site->model_count; site->model_count--)
        g_clear_pointer(&site->models[site->model_count - 1], model_unref);
}

static int64_t decide(struct site *site, struct decision *decision, const struct model_entry *next)
{
    int64_t added = course_decide(&site->db, decision, next);
    must(database_result(&site->db, &error));
    printf("decision %s %" G_GINT64_FORMAT " %d %.3f %.3f %.0f %.0f\n",
           action_name(decision->action), decision->model, decision->automatic,
           duel_gain(&decision->duel), decision->duel.gain_low, decision->duel.instances,
           decision->duel.groups);
    close_models(site);
    site->course = course_read(&site->db, KIND_SMT);
    site->models[site->model_count++] = open_model(site, site->course.incumbent);
    if (site->course.challenger)
        site->models[site->model_count++] = open_model(site, site->course.challenger);
    if (site->course.watching)
        site->models[site->model_count++] = open_model(site, site->course.previous);
    return added;
}

/* No profile describes these solvers, so the fixed schedule gives all the same share. */
static void review(struct site *site)
{
    static const char *any = "*";
    static double one = 1;
    g_autofree struct solver *profiles = g_new0(struct solver, site->truth.solvers->len);
    for (size_t s = 0; s < site->truth.solvers->len; s++)
        profiles[s].shares = (struct weights){{&any, 1}, &one};
    struct review review = {&site->db, site->models_folder, KIND_SMT, site->truth.solvers,
                            .profiles = profiles};
    double started_s = clock_read_s(CLOCK_PROCESS_CPUTIME_ID);
    must(review_run(&review, &error));
    double cpu_s = clock_read_s(CLOCK_PROCESS_CPUTIME_ID) - started_s;
    site->background_s += cpu_s;
    site->purse.credit_s -= cpu_s;
    decide(site, &review.decision, review.file ? &review.next : NULL);
    g_free(review.file);
}

/* Adds the run that the solver makes in that time, and returns how long it is. */
static double reveal(const struct query *query, size_t solver, double limit_s, double probability,
                     GArray *runs)
{
    struct cell cell = query->cells[solver];
    bool ends = cell.state > CELL_CENSORED && cell.time_s <= limit_s;
    bool solves = ends && cell.state == CELL_SOLVED;
    double time_s = ends ? cell.time_s : limit_s;
    struct run run = {query->occasion.entries[solver].name,
                      query->occasion.entries[solver].version,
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
                  const struct served *served, struct audit_order order)
{
    const GArray *known = g_array_index(record->checks, struct check, 0).runs;
    g_autofree double *limits_s =
        audit_limits(&order, served, &query->occasion, known, site->models, site->model_count);
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    double cpu_s = 0;
    for (size_t s = 0; s < query->occasion.count; s++)
        cpu_s += limits_s[s] > 0 ? reveal(query, s, limits_s[s], 1, runs) : 0;
    struct audit audit = {.order = order,
                          .lanes = served->lanes,
                          .occasion = &query->occasion,
                          .trial = site->course.trial,
                          .runs = runs};
    memcpy(audit.uid, record->uid, sizeof audit.uid);
    audits_write(&site->db, &audit);
    purse_settle(&site->purse, &order, cpu_s);
    site->background_s += cpu_s;
    if (course_is_due(&site->db, KIND_SMT))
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
    check_init(&g_array_index(record->checks, struct check, 0));
    return record;
}

/* Returns its PAR-2. */
static double serve(struct site *site, const struct query *query)
{
    size_t solvers = query->occasion.count;
    double limit_s = query->instance->limit_s, cpu_s = 0;
    g_autoptr(plan_t) plan = policy_plan(site->models[0], &query->occasion, site->lanes, limit_s);
    plan_explore(plan, exploration_draw(solvers, site->random), limit_s);
    g_autofree double *used_s = g_new(double, solvers);
    struct cell end = replay_plan(plan, site->lanes, query->cells, solvers, limit_s,
                                  &(struct replay_details){.used_s = used_s});

    struct record *record = record_of(site, query->instance);
    struct check *check = &g_array_index(record->checks, struct check, 0);
    check->verdict = end.state == CELL_SOLVED ? VERDICT_SAT : VERDICT_UNKNOWN;
    check->wall_s = end.time_s;
    check->core_s = end.time_s * (double)site->lanes;
    for (size_t s = 0; s < solvers; s++)
        if (used_s[s] > 0)
            cpu_s += reveal(query, s, used_s[s], plan_launch_probability(plan, s), check->runs);
    must(record_write(&site->db, record, &error));

    struct served served = served_from(check, solvers, site->lanes, limit_s);
    struct audit_order order = audit_draw(&site->purse, &served, site->random);
    purse_earn(&site->purse, 1, cpu_s, limit_s);
    site->served_s += cpu_s;
    if (order.aim == AUDIT_TRIAL && site->model_count == 1)
        purse_settle(&site->purse, &order, 0);
    else if (order.aim)
        audit(site, query, record, &served, order);
    record_free(record);
    return cell_par2(end, limit_s);
}

static struct model *fit(const struct site *site, const char *name, size_t count)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(rows, site->truth.instances->pdata[i]);
    struct method method = method_named(name);
    return model_new(fit_model(&(struct fitting){&site->truth, .method = &method}, rows),
                     site->truth.feature_names);
}

static double par2_under(const struct site *site, const struct model *model,
                         const struct query *query)
{
    double limit_s = query->instance->limit_s;
    g_autoptr(plan_t) plan = policy_plan(model, &query->occasion, site->lanes, limit_s);
    return cell_par2(
        replay_plan(plan, site->lanes, query->cells, query->occasion.count, limit_s, NULL),
        limit_s);
}

/* Among the data set's solvers. */
static size_t best_solver(const struct model *model, const char *logic)
{
    const Stored__Part *part = model_part(model, logic);
    part = part ? part : model_part(model, "");
    size_t best = 0;
    for (size_t c = 0; c < part->n_solvers; c++)
        best = part->mean_costs[c] < part->mean_costs[best] ? c : best;
    return part->solvers[best];
}

static void slow_down(struct site *site, const struct model *best, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        struct instance *instance = site->truth.instances->pdata[i];
        instance->cells[best_solver(best, instance->logic)].time_s *= SLOWDOWN;
    }
}

static int64_t import_bad_model(struct site *site)
{
    g_autoptr(model_t) model = fit(site, METHOD_SINGLE_BEST, site->truth.instances->len);
    for (size_t p = 0; p < model->stored->n_parts; p++)
        for (size_t c = 0; c < model->stored->parts[p]->n_solvers; c++)
            model->stored->parts[p]->mean_costs[c] = 1 - model->stored->parts[p]->mean_costs[c];
    g_autofree char *file = NULL;
    must(model_save(model->stored, site->models_folder, &file, &error));
    return decide(site, &(struct decision){.action = ACTION_IMPORT},
                  &(struct model_entry){.file = file, .kind = "smt", .method = "", .dataset = ""});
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

static void pose(struct site *site, const struct instance *instance, const struct model *informed)
{
    size_t solvers = site->truth.solvers->len;
    g_autofree struct entry *entries = g_new(struct entry, solvers);
    g_autofree struct cell *cells = g_new(struct cell, solvers);
    struct query query = {
        instance, {instance->logic, entries, .features = instance->features}, cells};
    double limit_s = instance->limit_s, least_s = INFINITY;
    for (size_t s = 0; s < solvers; s++) {
        struct dataset_solver solver = dataset_solver_at(&site->truth, s);
        least_s = fmin(least_s, cell_par2(instance->cells[s], limit_s));
        cells[query.occasion.count] = instance->cells[s];
        if (instance->cells[s].state != CELL_MISSING)
            entries[query.occasion.count++] =
                (struct entry){solver.name, solver.version, .share = 1};
    }
    int64_t model = site->course.incumbent;
    double par2 = serve(site, &query);
    printf("query %" G_GINT64_FORMAT " %.2f %.2f %.2f %.2f %.2f %.2f %.0f %.0f\n", model, par2,
           par2_under(site, informed, &query), par2_under(site, NULL, &query),
           cell_par2(instance->cells[best_solver(informed, instance->logic)], limit_s), least_s,
           par2_under(site, site->stale, &query), site->served_s, site->background_s);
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
        struct cell *cells = ((struct instance *)site->truth.instances->pdata[i])->cells;
        for (size_t s = 0; s < site->truth.solvers->len; s++)
            cells[s].state = cells[s].state == CELL_WRONG ? CELL_FAILED : cells[s].state;
    }
}

/* The informed model has the full results of the first two thirds, as they are after the change. */
static void run(struct site *site, const char *scenario)
{
    size_t count = site->truth.instances->len, third = count / 3;
    shuffle(site, g_str_equal(scenario, "shift"));
    g_autoptr(model_t) best = fit(site, METHOD_SINGLE_BEST, count);
    g_autoptr(GPtrArray) before = g_ptr_array_new_with_free_func(g_free);
    size_t bytes = site->truth.solvers->len * sizeof(struct cell);
    for (size_t i = 0; i < third; i++)
        g_ptr_array_add(
            before, g_memdup2(((struct instance *)site->truth.instances->pdata[i])->cells, bytes));
    slow_down(site, best, 0, g_str_equal(scenario, "slow") ? count : 0);
    g_autoptr(model_t) informed = fit(site, METHOD_SCHEDULE, 2 * third);

    int64_t bad = 0;
    for (size_t i = 0; i < count; i++) {
        struct instance *instance = site->truth.instances->pdata[i];
        if (i < third)
            memcpy(instance->cells, before->pdata[i], bytes);
        if (i == third && site->models[0])
            site->stale = model_ref(site->models[0]);
        if (g_str_equal(scenario, "bad") && i == third)
            bad = import_bad_model(site);
        if (bad && i == 2 * third)
            decide(site, &(struct decision){.action = ACTION_PROMOTE, .model = bad}, NULL);
        pose(site, instance, informed);
    }
}

int main(int argc, char **argv)
{
    if (argc < 7 || sodium_init() < 0)
        must(error_set(&error, -EINVAL, "see the head of stream.c for the arguments"));
    struct site site = {
        .models_folder = g_build_filename(argv[3], MODEL_FOLDER, NULL),
        .random = g_rand_new_with_seed((guint32)g_ascii_strtoull(argv[5], NULL, 10)),
        .lanes = (size_t)g_ascii_strtoull(argv[6], NULL, 10),
        .model_count = 1,
    };
    load_truth(&site, argv[1],
               (struct selection){argv[2], "", argv + 7, .logic_count = (size_t)argc - 7});
    must(database_open(&site.db, argv[3], true, &error));
    purse_open(&site.purse, 1, 0);
    database_run(&site.db, "BEGIN", "");
    run(&site, argv[4]);
    database_run(&site.db, "COMMIT", "");
    must(database_result(&site.db, &error));
    close_models(&site);
    g_clear_pointer(&site.stale, model_unref);
    database_close(&site.db);
    dataset_done(&site.truth);
    g_rand_free(site.random);
    g_free(site.models_folder);
    return 0;
}
