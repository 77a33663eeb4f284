/* Two baselines that compare solvers: MachSMT's hardness model, and SATzilla's pairwise forests. */
#include "learn/trees.h"
#include "learn/work.h"
#include "train/draft.h"

#include <math.h>

struct rivalry {
    const struct draft *draft;
    struct lesson lesson;
    struct ranks ranks;
    struct recipe recipe;
};

static bool ran(const struct draft *draft, size_t row, size_t column)
{
    return draft->rows[row]->cells[draft->part->solvers[column]].state != CELL_MISSING;
}

static void fit_hardness(size_t column, void *data)
{
    const struct rivalry *r = data;
    struct lesson lesson = r->lesson;
    g_autofree float *targets = g_new0(float, lesson.rows);
    g_autofree float *weights = g_new0(float, lesson.rows);
    for (size_t row = 0; row < lesson.rows; row++) {
        targets[row] = (float)log1p(draft_par2(r->draft, row, column));
        weights[row] = ran(r->draft, row, column) ? 1 : 0.0F;
    }
    lesson.outputs = 1;
    lesson.targets = targets;
    lesson.weights = weights;
    struct recipe recipe = r->recipe;
    recipe.seed += (uint32_t)column << 16;
    Stored__Predictor *predictor = predictor_new(lesson.inputs, 0);
    predictor->trees = trees_boost(&r->ranks, &lesson, &recipe);
    r->draft->part->predictors[column] = predictor;
}

/* Class 1 says that the second solver is better. A row weighs as much as the two differ on it. */
static void fit_pair(size_t index, void *data)
{
    const struct rivalry *r = data;
    size_t first = index, second = 1;
    while (first >= second)
        first -= second++;
    struct lesson lesson = r->lesson;
    g_autofree uint32_t *labels = g_new0(uint32_t, lesson.rows);
    g_autofree float *weights = g_new0(float, lesson.rows);
    bool differ = false;
    for (size_t row = 0; row < lesson.rows; row++) {
        double lead = draft_par2(r->draft, row, first) - draft_par2(r->draft, row, second);
        labels[row] = lead > 0;
        weights[row] =
            ran(r->draft, row, first) && ran(r->draft, row, second) ? (float)fabs(lead) : 0;
        differ |= weights[row] > 0;
    }
    lesson.outputs = 2;
    lesson.labels = labels;
    lesson.weights = weights;
    struct recipe recipe = r->recipe;
    recipe.seed += (uint32_t)index << 16;
    recipe.values[SETTING_LEAF] = fmin(recipe.values[SETTING_LEAF], (double)lesson.rows / 10);
    Stored__Predictor *predictor = predictor_new(lesson.inputs, differ ? 2 : 1);
    if (differ)
        predictor->trees = trees_forest(&r->ranks, &lesson, &recipe, NULL);
    else
        work_advance(recipe.share);
    r->draft->part->predictors[index] = predictor;
}

static void fit_each(const struct draft *draft, size_t count, void (*fit)(size_t, void *),
                     double share)
{
    struct rivalry r = {draft, .recipe = method_recipe(draft->method, 0, draft->seed,
                                                       share / (double)MAX(count, 1))};
    float *values = draft_encode_rows(draft, &r.recipe, &r.lesson);
    ranks_init(&r.ranks, &r.lesson);
    draft->part->n_predictors = count;
    draft->part->predictors = g_new0(Stored__Predictor *, count);
    work_each(count, fit, &r);
    ranks_done(&r.ranks);
    g_free(values);
}

void draft_add_hardness(const struct draft *draft, double share)
{
    fit_each(draft, draft->part->n_solvers, fit_hardness, share);
}

void draft_add_pairwise(const struct draft *draft, double share)
{
    fit_each(draft, draft->part->n_solvers * (draft->part->n_solvers - 1) / 2, fit_pair, share);
}
