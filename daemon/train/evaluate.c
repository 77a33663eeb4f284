#include "train/evaluate.h"

#include "base/clock.h"
#include "model/model.h"
#include "train/fit.h"
#include "train/folds.h"
#include "train/replay.h"

#include <errno.h>
#include <math.h>

const char *const contender_names[CONTENDER_COUNT] = {
    [CONTENDER_SINGLE_BEST] = "single-best",
    [CONTENDER_FIXED_SCHEDULE] = "fixed-schedule",
    [CONTENDER_SCHEDULE] = METHOD_SCHEDULE,
    [CONTENDER_VIRTUAL_BEST] = "virtual-best",
};

struct evaluator {
    const struct dataset *dataset;
    const struct evaluation *how;
    struct score *scores;
    GArray *overheads_s;

    /* Of the current fold: */
    struct model *model;
    GHashTable *totals; /* each solver's PAR-2 in training, by logic; under NULL, over all logics */
};

static double limit_of(const struct evaluator *e, const struct instance *instance)
{
    return e->how->limit_s > 0 ? fmin(e->how->limit_s, instance->limit_s) : instance->limit_s;
}

static void add_to_totals(struct evaluator *e, const char *key, const struct instance *instance)
{
    size_t solvers = e->dataset->solvers->len;
    double *totals = g_hash_table_lookup(e->totals, key);
    if (!totals) {
        totals = g_new0(double, solvers);
        g_hash_table_insert(e->totals, (char *)key, totals);
    }
    for (size_t s = 0; s < solvers; s++)
        totals[s] += cell_par2(instance->cells[s], limit_of(e, instance));
}

static void record(struct evaluator *e, enum contender contender, const struct instance *instance,
                   struct cell cell)
{
    double limit_s = limit_of(e, instance);
    bool holds = instance->verdict == VERDICT_TRUE;
    struct score *score = &e->scores[contender];
    score->instances++;
    score->par2 += cell_par2(cell, limit_s);
    score->solved += cell.state == CELL_SOLVED && cell.time_s <= limit_s;
    score->wrong += cell.state == CELL_WRONG && cell.time_s <= limit_s;
    if (e->dataset->kind == KIND_C && cell.state >= CELL_SOLVED && cell.time_s <= limit_s)
        score->points += cell.state == CELL_SOLVED ? (holds ? 2 : 1) : (holds ? -16 : -32);
}

static void score_single_solvers(struct evaluator *e, const struct instance *instance)
{
    const double *totals = g_hash_table_lookup(e->totals, instance->logic);
    if (!totals)
        totals = g_hash_table_lookup(e->totals, NULL);
    double limit_s = limit_of(e, instance);
    double least = INFINITY;
    struct cell single = {0}, virtual = {0};
    for (size_t s = 0; s < e->dataset->solvers->len; s++) {
        struct cell cell = instance->cells[s];
        if (cell.state != CELL_MISSING && totals[s] < least) {
            least = totals[s];
            single = cell;
        }
        if (cell_par2(cell, limit_s) < cell_par2(virtual, limit_s))
            virtual = cell;
    }
    record(e, CONTENDER_SINGLE_BEST, instance, single);
    record(e, CONTENDER_VIRTUAL_BEST, instance, virtual);
}

/* Without times, nothing tells when a second solver would get its turn. */
static struct cell outcome_of(const struct plan *plan, const struct plan_request *request,
                              const struct cell *cells, const struct instance *instance)
{
    if (instance->untimed || request->part->untimed)
        return cells[g_array_index(plan->slices, struct slice, 0).solver];
    return replay_plan(plan, request->lanes, cells, request->solvers, request->limit_s);
}

/* The solvers that ran on an instance are the ones that were eligible for it. */
static void score_plans(struct evaluator *e, const struct instance *instance)
{
    const Stored__Part *part = model_part(e->model, instance->logic);
    g_autofree int *columns = g_new(int, e->dataset->solvers->len);
    g_autofree struct cell *cells = g_new0(struct cell, e->dataset->solvers->len);
    struct plan_request request = {
        .part = part ? part : model_part(e->model, ""),
        .columns = columns,
        .lanes = e->how->cores,
        .limit_s = limit_of(e, instance),
    };
    for (size_t s = 0; s < e->dataset->solvers->len; s++) {
        struct dataset_solver solver = g_array_index(e->dataset->solvers, struct dataset_solver, s);
        int column = model_column(e->model, request.part, solver.name, solver.version);
        if (instance->cells[s].state == CELL_MISSING)
            continue;
        cells[request.solvers] = column == MODEL_UNSOUND ? (struct cell){0} : instance->cells[s];
        columns[request.solvers++] = column;
    }

    g_autoptr(plan_t) fixed = model_plan(e->model, &request);
    record(e, CONTENDER_FIXED_SCHEDULE, instance, outcome_of(fixed, &request, cells, instance));

    double started_s = clock_now_s();
    request.features = instance->features;
    g_autoptr(plan_t) plan = model_plan(e->model, &request);
    double overhead_s = instance->features_s + clock_now_s() - started_s;
    g_array_append_val(e->overheads_s, overhead_s);
    struct cell cell = outcome_of(plan, &request, cells, instance);
    cell.time_s += (float)overhead_s;
    record(e, CONTENDER_SCHEDULE, instance, cell);
}

static void run_fold(struct evaluator *e, const GPtrArray *training, const GPtrArray *test,
                     struct progress *progress)
{
    e->model = model_new(fit_schedule(e->dataset, training, e->how->seed, progress),
                         e->dataset->feature_names);
    e->totals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t i = 0; i < training->len; i++) {
        const struct instance *instance = training->pdata[i];
        add_to_totals(e, instance->logic, instance);
        add_to_totals(e, NULL, instance);
    }
    for (size_t i = 0; i < test->len; i++) {
        score_single_solvers(e, test->pdata[i]);
        score_plans(e, test->pdata[i]);
        progress_add(progress, 1);
    }
    g_hash_table_unref(e->totals);
    model_unref(e->model);
}

static int by_value(const void *one, const void *other)
{
    double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

static void conclude(struct evaluator *e)
{
    double single = e->scores[CONTENDER_SINGLE_BEST].par2;
    double gap = single - e->scores[CONTENDER_VIRTUAL_BEST].par2;
    for (size_t c = 0; c < CONTENDER_COUNT; c++)
        e->scores[c].gap_closed = gap > 0 ? (single - e->scores[c].par2) / gap : 0;
    e->scores[CONTENDER_VIRTUAL_BEST].gap_closed = 1;
    g_array_sort(e->overheads_s, by_value);
    e->scores[CONTENDER_SCHEDULE].median_overhead_s =
        g_array_index(e->overheads_s, double, e->overheads_s->len / 2);
}

int evaluate(const struct dataset *dataset, const struct evaluation *how, struct progress *progress,
             struct score scores[CONTENDER_COUNT], struct error *error)
{
    g_autoptr(GPtrArray) complete = g_ptr_array_new();
    for (size_t i = 0; i < dataset->instances->len; i++)
        if (((struct instance *)dataset->instances->pdata[i])->complete)
            g_ptr_array_add(complete, dataset->instances->pdata[i]);
    if (!complete->len)
        return error_set(error, -EINVAL,
                         "no input has been run on every solver; use collect or import first");

    bool held_out = how->split == SPLIT_HELD_OUT;
    unsigned folds = held_out ? 1 : how->folds;
    g_autoptr(GHashTable) fold_of =
        folds_assign(complete, folds, how->split == SPLIT_GROUPED, how->seed);
    g_autoptr(GArray) overheads_s = g_array_new(FALSE, FALSE, sizeof(double));
    struct evaluator e = {dataset, how, scores, .overheads_s = overheads_s};
    memset(scores, 0, CONTENDER_COUNT * sizeof *scores);
    progress->total = (size_t)folds * complete->len;

    for (unsigned fold = 0; fold < folds; fold++) {
        g_autoptr(GPtrArray) training = g_ptr_array_new();
        g_autoptr(GPtrArray) test = g_ptr_array_new();
        for (size_t i = 0; i < complete->len; i++) {
            struct instance *instance = complete->pdata[i];
            bool tested = held_out
                              ? instance->held_out
                              : GPOINTER_TO_UINT(g_hash_table_lookup(fold_of, instance)) == fold;
            g_ptr_array_add(tested ? test : training, instance);
        }
        if (training->len && test->len)
            run_fold(&e, training, test, progress);
    }
    if (!overheads_s->len)
        return error_set(error, -EINVAL, "cannot split the data: it needs %s",
                         held_out                      ? "inputs in both data sets"
                         : how->split == SPLIT_GROUPED ? "at least two families"
                                                       : "at least two inputs");
    conclude(&e);
    return 0;
}
