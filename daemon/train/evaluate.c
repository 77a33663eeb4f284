#include "train/evaluate.h"

#include "base/clock.h"
#include "schedule/replay.h"
#include "selector/graph_bytes.h"
#include "selector/ranking.h"
#include "selector/selector.h"
#include "train/fit.h"
#include "train/learners/work.h"

#include <errno.h>
#include <math.h>

#define FITTING_SHARE 0.8 /* of a job's progress; testing has the rest */

struct evaluator {
    struct comparison *out;
    const GPtrArray *instances;
    const int *fold_of;
    size_t *places; /* of each instance among those that are tested */
    GMutex lock;    /* for what a trial sums over its folds */
};

/* An instance before a selector. The solvers that ran on it are the ones that were eligible. */
struct question {
    const struct instance *instance;
    struct plan_request request;
    struct observation *observations;
    size_t *solvers; /* in the data set */
    struct observation best;
};

static struct observation fastest(const struct instance *instance,
                                  const struct observation *observations, size_t count)
{
    struct observation best = {0};
    for (size_t s = 0; s < count; s++)
        if (observation_par2(observations[s], instance->limit_s) <
            observation_par2(best, instance->limit_s))
            best = observations[s];
    return best;
}

static struct question question_new(const struct dataset *dataset, const struct selector *selector,
                                    const struct instance *instance, size_t lanes)
{
    const Stored__Part *part = selector_part(selector, instance->logic);
    size_t count = dataset->solvers->len;
    int *columns = g_new0(int, count);
    struct question q = {instance,
                         {part ? part : selector_part(selector, ""), instance->features, columns, 0,
                          lanes, instance->limit_s, .classes = g_new0(int, count)},
                         g_new0(struct observation, count),
                         g_new0(size_t, count),
                         fastest(instance, instance->observations, count)};
    for (size_t s = 0; s < count; s++) {
        struct configuration_id solver = dataset_solver_at(dataset, s);
        size_t at = q.request.solvers;
        if (instance->observations[s].state == OBSERVATION_MISSING)
            continue;
        columns[at] = selector_column(selector, q.request.part, solver);
        if (columns[at] >= 0 || !selector_distrusts(selector, q.request.part, solver))
            q.observations[at] = instance->observations[s];
        q.request.classes[at] = -1;
        q.solvers[q.request.solvers++] = s;
    }
    return q;
}

static void question_done(struct question *q)
{
    g_free((int *)q->request.columns);
    g_free(q->request.classes);
    g_free(q->observations);
    g_free(q->solvers);
}

static bool is_optimal(const struct question *q, size_t solver)
{
    double limit_s = q->instance->limit_s;
    return observation_par2(q->observations[solver], limit_s) <= observation_par2(q->best, limit_s);
}

static struct result result_of(struct observation observation, const struct instance *instance)
{
    bool in_time = observation.time_s <= instance->limit_s;
    return (struct result){observation.time_s,
                           observation.state == OBSERVATION_SOLVED && in_time ? 1 : 0.0F,
                           .wrong = observation.state == OBSERVATION_WRONG && in_time ? 1 : 0.0F};
}

static struct result mean_over_solvers(const struct question *q)
{
    struct result sum = {0};
    for (size_t s = 0; s < q->request.solvers; s++) {
        struct result one = result_of(q->observations[s], q->instance);
        sum.time_s += one.solved * one.time_s;
        sum.solved += one.solved;
        sum.wrong += one.wrong;
        sum.optimal += is_optimal(q, s) ? 1 : 0.0F;
    }
    float count = (float)q->request.solvers;
    return (struct result){sum.time_s / fmaxf(sum.solved, 1), sum.solved / count, sum.wrong / count,
                           .optimal = sum.optimal / count};
}

/* How a plan ends, and whether the solver that ends it is as good as any. */
struct ending {
    struct observation observation;
    bool optimal;
};

static struct ending delayed(const struct question *q, size_t solver, double delay_s)
{
    struct observation observation = q->observations[solver];
    return (struct ending){{observation.state, observation.time_s + (float)delay_s},
                           is_optimal(q, solver)};
}

static struct ending earlier_verdict(struct ending one, struct ending other)
{
    return other.observation.state >= OBSERVATION_SOLVED &&
                   (one.observation.state < OBSERVATION_SOLVED ||
                    other.observation.time_s < one.observation.time_s)
               ? other
               : one;
}

/* Only a schedule goes on to other solvers when its own have given up. Without times, nothing tells
 * when a second solver would answer. */
static struct ending carry_out(const struct question *q, const struct plan *plan,
                               Stored__Shape shape, double overhead_s)
{
    const struct slice *slices = (const struct slice *)(void *)plan->slices->data;
    struct ending ending = delayed(q, slices->solver, overhead_s);
    if (q->instance->untimed || q->request.part->untimed)
        return ending;
    if (shape == STORED__SHAPE__BESIDE)
        return earlier_verdict(ending, delayed(q, selector_fallback(&q->request), 0));
    if (shape == STORED__SHAPE__SCHEDULE) {
        struct replay_details details = {0};
        struct observation observation =
            replay_plan(plan, q->request.lanes, q->observations, q->request.solvers,
                        q->request.limit_s, &details);
        return (struct ending){{observation.state, observation.time_s + (float)overhead_s},
                               observation.state == OBSERVATION_SOLVED &&
                                   is_optimal(q, details.winner)};
    }
    for (size_t i = 1; i < plan->slices->len; i++)
        ending = earlier_verdict(ending, delayed(q, slices[i].solver, overhead_s));
    return ending;
}

static struct result answer(const struct question *q, const struct selector *selector, bool charged)
{
    const Stored__Selector *stored = selector->stored;
    struct plan_request request = q->request;
    g_autoptr(graph_t) graph = request.part->gnn ? graph_from_bytes(q->instance->graph) : NULL;
    double started_s = clock_read_s(CLOCK_THREAD_CPUTIME_ID);
    g_autofree float *view = selector_view(request.part, graph);
    request.view = view;
    g_autoptr(plan_t) plan = selector_plan(selector, &request);
    double planning_s = clock_read_s(CLOCK_THREAD_CPUTIME_ID) - started_s;
    if (stored->rule == STORED__RULE__RANDOM && plan->slices->len == 1 &&
        (stored->shape == STORED__SHAPE__TOP || stored->shape == STORED__SHAPE__SELECT))
        return mean_over_solvers(q);

    charged &= rule_reads_features(stored->rule);
    planning_s += graph ? q->instance->graph_s : 0;
    Stored__Shape shape = selector_shape(selector, &request);
    double overhead_s = charged ? q->instance->features_s + planning_s : 0;
    struct ending ending = carry_out(q, plan, shape, overhead_s);
    if (charged && q->instance->presolved)
        ending = earlier_verdict(
            ending, (struct ending){{OBSERVATION_SOLVED, q->instance->features_s}, ending.optimal});
    struct result result = result_of(ending.observation, q->instance);
    result.optimal = ending.optimal ? 1 : 0.0F;
    result.bare_par2 = (float)observation_par2(
        overhead_s > 0 ? carry_out(q, plan, shape, 0).observation : ending.observation,
        q->instance->limit_s);
    result.overhead_s = (float)overhead_s;
    return result;
}

/* Under SPLIT_ROWS it holds copies of the instances without the fold's observations, and owns
 * them. */
static GPtrArray *training_set(const struct evaluator *e, int fold)
{
    size_t solvers = e->out->dataset->solvers->len;
    bool by_rows = e->out->how.split == SPLIT_ROWS;
    GPtrArray *training = g_ptr_array_new_with_free_func(by_rows ? g_free : NULL);
    for (size_t i = 0; i < e->instances->len; i++) {
        struct instance *instance = e->instances->pdata[i];
        if (!by_rows) {
            if (e->fold_of[i] != fold)
                g_ptr_array_add(training, instance);
            continue;
        }
        g_autofree struct instance *copy =
            g_malloc0(sizeof *copy + solvers * sizeof(struct observation));
        *copy = *instance;
        copy->observations = (struct observation *)(copy + 1);
        bool has_runs = false;
        for (size_t s = 0; s < solvers; s++) {
            if (e->fold_of[i * solvers + s] != fold)
                copy->observations[s] = instance->observations[s];
            has_runs |= copy->observations[s].state != OBSERVATION_MISSING;
        }
        if (has_runs)
            g_ptr_array_add(training, g_steal_pointer(&copy));
    }
    return training;
}

static void test(const struct evaluator *e, const struct selector *selector, int fold, size_t index,
                 struct trial *trial, struct confusion *confusion)
{
    const struct evaluation *how = &e->out->how;
    const struct dataset *dataset = e->out->dataset;
    bool by_rows = how->split == SPLIT_ROWS;
    if (!by_rows && e->fold_of[index] != fold)
        return;
    struct question q =
        question_new(dataset, selector, e->instances->pdata[index],
                     selector->stored->shape == STORED__SHAPE__BESIDE ? 2 : how->cores);
    struct result result = answer(&q, selector, how->overhead);
    if (!by_rows)
        trial->results[e->places[index]] = result;
    for (size_t s = 0; s < q.request.solvers; s++) {
        bool held_out =
            !by_rows || e->fold_of[index * dataset->solvers->len + q.solvers[s]] == fold;
        if (held_out && q.request.classes[s] >= 0)
            confusion->counts[class_of_observation(selector->stored->rule, q.instance,
                                                   q.observations[s])][q.request.classes[s]]++;
    }
    question_done(&q);
}

static void run_fold(size_t job, void *data)
{
    struct evaluator *e = data;
    const struct evaluation *how = &e->out->how;
    struct trial *trial = &e->out->trials[job / how->folds];
    int fold = (int)(job % how->folds);
    double fraction = how->fraction / (double)(how->folds * how->method_count);
    g_autoptr(GPtrArray) training = training_set(e, fold);
    if (!training->len || (how->split != SPLIT_ROWS && training->len == e->instances->len)) {
        work_advance(fraction);
        return;
    }
    double started_s = clock_now_s();
    struct fitting fitting = {e->out->dataset, trial->method, how->seed,
                              .fraction = fraction * FITTING_SHARE};
    struct selector *selector =
        selector_new(fit_selector(&fitting, training), e->out->dataset->feature_names);
    double training_s = clock_now_s() - started_s;

    struct confusion confusion = {0};
    for (size_t i = 0; i < e->instances->len; i++) {
        test(e, selector, fold, i, trial, &confusion);
        work_advance(fraction * (1 - FITTING_SHARE) / e->instances->len);
    }
    selector_unref(selector);
    g_mutex_lock(&e->lock);
    confusion_add(&trial->confusion, &confusion);
    trial->training_s += training_s;
    g_mutex_unlock(&e->lock);
}

GPtrArray *complete_instances(const GPtrArray *instances)
{
    GPtrArray *complete = g_ptr_array_new();
    for (size_t i = 0; i < instances->len; i++)
        if (((struct instance *)instances->pdata[i])->complete)
            g_ptr_array_add(complete, instances->pdata[i]);
    return complete;
}

/* Returns false unless there is something to test, and something else to train on. */
static bool list_tested(const struct evaluator *e)
{
    bool differ = false;
    size_t untimed = 0;
    for (size_t i = 0; i < e->instances->len; i++) {
        struct instance *instance = e->instances->pdata[i];
        untimed += instance->untimed;
        e->places[i] = e->out->tested->len;
        if (e->out->how.split != SPLIT_ROWS && e->fold_of[i] != NO_FOLD)
            g_ptr_array_add(e->out->tested, instance);
        differ |= e->out->how.split == SPLIT_ROWS ? i > 0 : e->fold_of[i] != e->fold_of[0];
    }
    e->out->untimed = 2 * untimed > e->instances->len;
    return differ;
}

int evaluate(const struct dataset *dataset, const GPtrArray *instances,
             const struct evaluation *how, struct comparison *out, struct error *error)
{
    g_autoptr(GPtrArray) complete = complete_instances(instances);
    if (!complete->len)
        return error_set(error, -EINVAL,
                         "no input has been run on every solver; use collect or import first");
    *out = (struct comparison){dataset, *how, .tested = g_ptr_array_new()};
    g_autofree int *fold_of =
        folds_assign(dataset, complete, how->split, &out->how.folds, how->seed);
    g_autofree size_t *places = g_new0(size_t, complete->len);
    struct evaluator e = {out, complete, fold_of, .places = places};
    if (!list_tested(&e)) {
        g_ptr_array_unref(out->tested);
        return error_set(error, -EINVAL, "cannot split the data: it needs %s",
                         how->split == SPLIT_HELD_OUT
                             ? "inputs in both data sets that are not in the other"
                         : how->split == SPLIT_GROUPED ? "at least two families"
                         : how->split == SPLIT_OWN     ? "at least two folds of its own"
                                                       : "at least two inputs");
    }

    out->trials = g_new0(struct trial, how->method_count + 1);
    for (size_t m = 0; m <= how->method_count; m++) {
        out->trials[m].method = m < how->method_count ? &how->methods[m] : NULL;
        out->trials[m].results = g_new0(struct result, out->tested->len + 1);
    }
    for (size_t i = 0; i < out->tested->len; i++) {
        const struct instance *instance = out->tested->pdata[i];
        struct result *best = &out->trials[how->method_count].results[i];
        *best =
            result_of(fastest(instance, instance->observations, dataset->solvers->len), instance);
        best->optimal = 1;
    }
    g_mutex_init(&e.lock);
    work_each(how->method_count * out->how.folds, run_fold, &e);
    g_mutex_clear(&e.lock);
    return 0;
}

void comparison_done(struct comparison *comparison)
{
    for (size_t m = 0; m <= comparison->how.method_count; m++)
        g_free(comparison->trials[m].results);
    g_free(comparison->trials);
    g_ptr_array_unref(comparison->tested);
}
