/* The jobs of evaluate and report. */
#include "bin/train/jobs.h"
#include "bin/train/replies.h"
#include "train/report/report.h"

enum { MAX_METHODS = 64 };

/* Those that train quickly. */
static const char *const reported_methods[] = {
    "random",       "most-often-fastest", "machsmt", "pairwise",
    "medley-knn",   "medley-thompson",    "cao-bl",  "li-tree",
    METHOD_SCHEDULE};

static const Vsel__Evaluate *question_of(const struct train_job *train_job)
{
    const Vsel__Request *request = train_job->request;
    return request->body_case == VSEL__REQUEST__BODY_REPORT ? request->report : request->evaluate;
}

static int add_method(GArray *methods, const char *text, const char *plan, struct error *error)
{
    struct method method;
    if (g_ascii_strcasecmp(text, METHOD_VIRTUAL_BEST) == 0)
        return 0;
    int r = method_parse(text, plan, &method, error);
    for (size_t m = 0; r == 0 && m < methods->len; m++)
        if (g_str_equal(g_array_index(methods, struct method, m).name, method.name))
            return 0;
    if (r == 0 && methods->len == MAX_METHODS)
        r = error_set(error, -EINVAL, "at most %d methods can be compared", MAX_METHODS);
    if (r == 0)
        g_array_append_val(methods, method);
    return r;
}

static int list_methods(struct train_job *train_job, const char *const *usual, size_t usual_count,
                        struct error *error)
{
    const Vsel__Evaluate *asked = question_of(train_job);
    const char *const *names = asked->n_methods ? (const char *const *)asked->methods : usual;
    add_method(train_job->methods, METHOD_SINGLE_BEST, "", error);
    int r = add_method(train_job->methods, METHOD_FIXED_SCHEDULE, "", error);
    for (size_t i = 0; r == 0 && i < (asked->n_methods ? asked->n_methods : usual_count); i++) {
        bool all = g_ascii_strcasecmp(names[i], "all") == 0;
        for (size_t m = 0; r == 0 && all && method_name_at(m); m++)
            if (!rule_reads_graphs(method_named(method_name_at(m)).rule))
                r = add_method(train_job->methods, method_name_at(m), asked->plan, error);
        r = all ? r : add_method(train_job->methods, names[i], asked->plan, error);
    }
    return r;
}

/* SPLIT_COUNT if the data decides, or if it is none. */
static enum split split_of(const Vsel__Evaluate *asked)
{
    static const enum split named[] = {SPLIT_RANDOM, SPLIT_GROUPED, SPLIT_OWN, SPLIT_ROWS};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (g_ascii_strcasecmp(asked->split, split_name(named[i])) == 0)
            return named[i];
    return *asked->test ? SPLIT_HELD_OUT : SPLIT_COUNT;
}

static int check(struct train_job *train_job, struct error *error)
{
    const Vsel__Evaluate *asked = question_of(train_job);
    train_job->selection = (struct selection){asked->dataset, asked->test, asked->logics,
                                              asked->n_logics, .solvers = asked->solver};
    train_job->limit_s = asked->timeout_s;
    if (*asked->split && (*asked->test || split_of(asked) == SPLIT_COUNT))
        return error_set(error, -EINVAL,
                         "give --split random, grouped, own or rows, or else --test NAME");
    if (asked->folds == 1 || asked->folds > FRAME_MAX_FOLDS)
        return error_set(error, -EINVAL, "the number of folds must be from 2 to %d",
                         FRAME_MAX_FOLDS);
    return 0;
}

static struct evaluation evaluation_of(const struct train_job *train_job,
                                       const struct dataset *dataset)
{
    const Vsel__Evaluate *asked = question_of(train_job);
    bool has_folds = !asked->folds;
    for (size_t i = 0; i < dataset->instances->len; i++)
        has_folds &= ((struct instance *)dataset->instances->pdata[i])->fold != 0;
    enum split split = split_of(asked);
    return (struct evaluation){
        .methods = (struct method *)(void *)train_job->methods->data,
        .method_count = train_job->methods->len,
        .split = split < SPLIT_COUNT ? split
                 : has_folds         ? SPLIT_OWN
                                     : SPLIT_RANDOM,
        .folds = asked->folds ? asked->folds : EVALUATION_FOLDS,
        .cores = MAX(asked->cores, 1),
        .overhead = !asked->no_overhead,
        .seed = asked->seed,
        .fraction = train_job_fraction(train_job),
    };
}

static int prepare_evaluation(struct train_job *train_job, struct error *error)
{
    int r = check(train_job, error);
    if (r == 0)
        r = list_methods(train_job, (const char *const[]){METHOD_SCHEDULE}, 1, error);
    if (r < 0 || split_of(question_of(train_job)) != SPLIT_ROWS)
        return r;
    for (guint m = train_job->methods->len; m-- > 0;)
        if (!rule_classes(g_array_index(train_job->methods, struct method, m).rule))
            g_array_remove_index(train_job->methods, m);
    if (!train_job->methods->len)
        return error_set(error, -EINVAL,
                         "--split rows scores only classifiers: name a cao- or li- --method");
    return 0;
}

static int run_evaluation(struct train_job *train_job, struct dataset *dataset, struct error *error)
{
    struct evaluation how = evaluation_of(train_job, dataset);
    struct comparison comparison;
    int r = evaluate(dataset, dataset->instances, &how, &comparison, error);
    if (r < 0)
        return r;
    reply_scores(&comparison);
    comparison_done(&comparison);
    return 0;
}

const struct train_command evaluation_job = {prepare_evaluation, .run = run_evaluation};

static int prepare_report(struct train_job *train_job, struct error *error)
{
    const Vsel__Evaluate *asked = question_of(train_job);
    int r = check(train_job, error);
    if (r == 0 && split_of(asked) == SPLIT_ROWS)
        r = error_set(error, -EINVAL, "--split rows makes no plans, so it is only for evaluate");
    if (r == 0)
        r = list_methods(train_job, reported_methods, G_N_ELEMENTS(reported_methods), error);
    report_begin(train_job->page, asked->dataset);
    if (!*asked->dataset)
        report_add_wins(train_job->page, train_job->db);
    return r;
}

static int run_report(struct train_job *train_job, struct dataset *dataset, struct error *error)
{
    struct evaluation how = evaluation_of(train_job, dataset);
    return report_add(train_job->page, dataset, &how, *train_job->selection.dataset == '\0', error);
}

static void finish_report(struct train_job *train_job)
{
    report_end(train_job->page);
    reply_file("report.html", train_job->page);
}

const struct train_command report_job = {prepare_report, run_report, finish_report};
