#include "train/review.h"

#include "base/clock.h"
#include "model/encoding.h"
#include "model/kinds.h"
#include "model/model_file.h"
#include "model/policy.h"
#include "model/replay.h"
#include "store/examples.h"
#include "train/fit.h"
#include "train/traffic.h"

#include <math.h>

enum { LEAST_INSTANCES = 40, LEAST_GROUPS = 10, TRAINING_REQUESTS = 20000 };

#define LEAST_GAIN 0.02
#define MOST_PLANNING_S 0.02

static const char UNPROVEN[] = "its gain may be chance";

static const char *doubt(const struct duel *duel)
{
    if (duel->instances < LEAST_INSTANCES || duel->groups < LEAST_GROUPS)
        return "the audits that can judge it are too few, or too much alike";
    if (duel_gain(duel) < LEAST_GAIN)
        return duel_gain(duel) < 0 ? "it is slower" : "it gains less than 2%";
    return duel->gain_low > 0 ? NULL : UNPROVEN;
}

const char *review_objection(const struct duel *duel)
{
    if (duel->rival_wrong > duel->wrong)
        return "it gives more wrong answers";
    if (duel->planning_s > MOST_PLANNING_S)
        return "it takes too long to plan";
    if (doubt(duel))
        return doubt(duel);
    if (duel->rival_unsolved > duel->unsolved)
        return "it solves less";
    return duel->rival_par2 < duel->fixed_par2 ? NULL : "the fixed schedules are better";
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
    const struct model *incumbent, *rival;
};

static struct cell replay(const struct model *model, const struct occasion *occasion,
                          const struct instance *audit, const struct cell *cells,
                          double *planning_s)
{
    double started_s = clock_read_s(CLOCK_THREAD_CPUTIME_ID);
    g_autoptr(plan_t) plan = policy_plan(model, occasion, audit->lanes, audit->limit_s);
    *planning_s = clock_read_s(CLOCK_THREAD_CPUTIME_ID) - started_s;
    struct cell cell =
        replay_plan(plan, audit->lanes, cells, occasion->count, audit->limit_s, NULL);
    cell.time_s += (float)*planning_s;
    return cell;
}

static struct bout fight(const struct contest *c, const struct instance *audit)
{
    size_t solvers = c->audits->solvers->len;
    g_autofree struct entry *entries = g_new(struct entry, solvers);
    g_autofree struct cell *cells = g_new(struct cell, solvers);
    struct occasion occasion = {audit->logic, entries, .features = audit->features};
    for (size_t s = 0; s < solvers; s++) {
        if (audit->cells[s].state == CELL_MISSING)
            continue;
        struct dataset_solver solver = dataset_solver_at(c->audits, s);
        cells[occasion.count] = audit->cells[s];
        entries[occasion.count++] =
            (struct entry){solver.name, solver.version,
                           .share = solver_share(&c->review->profiles[s], audit->logic)};
    }
    struct bout bout = {.weight = 1 / audit->probability, .limit_s = audit->limit_s};
    bout.fixed = replay(NULL, &occasion, audit, cells, &bout.planning_s);
    bout.incumbent = replay(c->incumbent, &occasion, audit, cells, &bout.planning_s);
    bout.rival = replay(c->rival, &occasion, audit, cells, &bout.planning_s);
    return bout;
}

/* One that cannot be read serves as none does. */
static struct model *load(const struct review *review, int64_t id)
{
    g_autofree char *file = catalog_model_file(review->db, id);
    struct model *model = NULL;
    if (file)
        model_open(review->models_folder, file, &model, &(struct error){""});
    return model;
}

static struct duel hold_duel(struct contest contest, int64_t rival, uint32_t seed)
{
    const GPtrArray *audits = contest.audits->instances;
    g_autoptr(model_t) model = load(contest.review, rival);
    if (model && rule_reads_graphs(model->stored->rule)) /* no audit has one */
        return (struct duel){0};
    contest.rival = model;
    bool labelled = has_enough_labels(audits);
    g_autofree struct bout *bouts = g_new(struct bout, audits->len + 1);
    for (size_t i = 0; i < audits->len; i++) {
        const struct instance *audit = audits->pdata[i];
        bouts[i] = fight(&contest, audit);
        bouts[i].group = labelled && *audit->family
                             ? g_str_hash(audit->family)
                             : cluster_of(audit, contest.audits->feature_count);
    }
    return duel_judge(bouts, audits->len, seed);
}

static void decide(struct review *review, enum action action, int64_t model, const char *reason)
{
    review->decision.action = action;
    review->decision.model = model;
    g_strlcpy(review->decision.reason, reason, sizeof review->decision.reason);
}

static void judge(struct review *review, const struct course *course, const struct dataset *audits)
{
    g_autoptr(model_t) incumbent = load(review, course->incumbent);
    struct contest contest = {review, audits, .incumbent = incumbent};
    struct duel *duel = &review->decision.duel;
    /* A few audits may all be of easy requests, and those decide little. So an early look ends a
     * trial only if the loser also solves less. */
    bool early = !course->looks;
    if (course->watching) {
        *duel = hold_duel(contest, course->previous, (uint32_t)course->trial);
        bool loses = !doubt(duel) && (!early || duel->rival_unsolved < duel->unsolved);
        if (loses || duel->rival_wrong < duel->wrong) {
            decide(review, ACTION_ROLL_BACK, course->previous, "it is better than its successor");
            return;
        }
    }
    if (!course->challenger) {
        *duel = (struct duel){0};
        decide(review, course->watching && early ? ACTION_WAIT : ACTION_START, 0, "enough is new");
        return;
    }
    *duel = hold_duel(contest, course->challenger, (uint32_t)course->trial);
    const char *objection = review_objection(duel);
    bool hopeless = duel->gain_high < -LEAST_GAIN && duel->rival_unsolved > duel->unsolved;
    bool waits = early ? !hopeless : objection == UNPROVEN && course->looks + 1 < COURSE_MOST_LOOKS;
    decide(review,
           waits       ? ACTION_WAIT
           : objection ? ACTION_REJECT
                       : ACTION_PROMOTE,
           course->challenger, objection ? objection : "it is faster on newer requests");
}

static int load_examples(const struct review *review, struct selection selection,
                         struct dataset *dataset, struct error *error)
{
    dataset_init(dataset, kind_feature_names(review->kind));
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
    Stored__Model *model =
        fit_model(&(struct fitting){log, &method, .seed = seed, .explains = true}, log->instances);
    int r = model_save(model, review->models_folder, &review->file, error);
    stored__model__free_unpacked(model, NULL);
    review->next = (struct model_entry){.file = review->file,
                                        .kind = kind_name(review->kind),
                                        .method = METHOD_SCHEDULE,
                                        .dataset = "",
                                        .instances = log->instances->len,
                                        .automatic = true};
    return r;
}

int review_run(struct review *review, struct error *error)
{
    struct course course = course_read(review->db, review->kind);
    review->trial = course.trial;
    review->decision = (struct decision){
        .kind = review->kind, .automatic = true, .until = course_front(review->db)};
    struct dataset rows;
    int r = load_examples(review,
                          (struct selection){.audits = OF_TRIAL,
                                             .trial = course.trial,
                                             .since = course.since,
                                             .until = review->decision.until},
                          &rows, error);
    if (r == 0)
        judge(review, &course, &rows);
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
