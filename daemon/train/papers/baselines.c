/* Two baselines that compare solvers: MachSMT's hardness model, and SATzilla's pairwise forests. */
#include "train/draft.h"
#include "train/learners/trees.h"
#include "train/learners/work.h"

#include <math.h>

struct rivalry {
    const struct draft *draft;
    struct training_set training_set;
    struct ranks ranks;
    struct hyperparameters hyperparameters;
};

static bool ran(const struct draft *draft, size_t row, size_t column)
{
    return draft->rows[row]->observations[draft->part->solvers[column]].state !=
           OBSERVATION_MISSING;
}

static void fit_hardness(size_t column, void *data)
{
    const struct rivalry *r = data;
    struct training_set training_set = r->training_set;
    g_autofree float *targets = g_new0(float, training_set.rows);
    g_autofree float *weights = g_new0(float, training_set.rows);
    for (size_t row = 0; row < training_set.rows; row++) {
        targets[row] = (float)log1p(draft_par2(r->draft, row, column));
        weights[row] = ran(r->draft, row, column) ? 1 : 0.0F;
    }
    training_set.outputs = 1;
    training_set.targets = targets;
    training_set.weights = weights;
    struct hyperparameters hyperparameters = r->hyperparameters;
    hyperparameters.seed += (uint32_t)column << 16;
    Stored__Predictor *predictor = predictor_new(training_set.inputs, 0);
    predictor->trees = trees_boost(&r->ranks, &training_set, &hyperparameters);
    r->draft->part->predictors[column] = predictor;
}

/* Class 1 says that the second solver is better. A row weighs as much as the two differ on it. */
static void fit_pair(size_t index, void *data)
{
    const struct rivalry *r = data;
    size_t first = index, second = 1;
    while (first >= second)
        first -= second++;
    struct training_set training_set = r->training_set;
    g_autofree uint32_t *labels = g_new0(uint32_t, training_set.rows);
    g_autofree float *weights = g_new0(float, training_set.rows);
    bool differ = false;
    for (size_t row = 0; row < training_set.rows; row++) {
        double lead = draft_par2(r->draft, row, first) - draft_par2(r->draft, row, second);
        labels[row] = lead > 0;
        weights[row] =
            ran(r->draft, row, first) && ran(r->draft, row, second) ? (float)fabs(lead) : 0;
        differ |= weights[row] > 0;
    }
    training_set.outputs = 2;
    training_set.labels = labels;
    training_set.weights = weights;
    struct hyperparameters hyperparameters = r->hyperparameters;
    hyperparameters.seed += (uint32_t)index << 16;
    hyperparameters.values[SETTING_LEAF] =
        fmin(hyperparameters.values[SETTING_LEAF], (double)training_set.rows / 10);
    Stored__Predictor *predictor = predictor_new(training_set.inputs, differ ? 2 : 1);
    if (differ)
        predictor->trees = trees_forest(&r->ranks, &training_set, &hyperparameters, NULL);
    else
        work_advance(hyperparameters.fraction);
    r->draft->part->predictors[index] = predictor;
}

static void fit_each(const struct draft *draft, size_t count, void (*fit)(size_t, void *),
                     double fraction)
{
    struct rivalry r = {draft, .hyperparameters =
                                   method_hyperparameters(draft->method, 0, draft->seed,
                                                          fraction / (double)MAX(count, 1))};
    float *values = draft_encode_rows(draft, &r.hyperparameters, &r.training_set);
    ranks_init(&r.ranks, &r.training_set);
    draft->part->n_predictors = count;
    draft->part->predictors = g_new0(Stored__Predictor *, count);
    work_each(count, fit, &r);
    ranks_done(&r.ranks);
    g_free(values);
}

void draft_add_hardness(const struct draft *draft, double fraction)
{
    fit_each(draft, draft->part->n_solvers, fit_hardness, fraction);
}

void draft_add_pairwise(const struct draft *draft, double fraction)
{
    fit_each(draft, draft->part->n_solvers * (draft->part->n_solvers - 1) / 2, fit_pair, fraction);
}
