/* Cao's and Li's selectors: the outcome of a pair of an input and a solver. */
#include "selector/predictor.h"
#include "train/confusion.h"
#include "train/draft.h"
#include "train/fit.h"
#include "train/learners/work.h"

#include <errno.h>

enum {
    MAX_PAIRS = 50000,   /* to learn from: the SVM's time grows with their square */
    SEARCH_PAIRS = 4000, /* to compare settings on */
    SEARCH_FOLDS = 3,
};

#define SEARCH_SHARE 0.5

struct pairs {
    const Stored__Selector *selector;
    const Stored__Encoding *encoding;
    GArray *values, *labels;
};

static struct pairs pairs_new(const Stored__Selector *selector, const Stored__Encoding *encoding)
{
    return (struct pairs){selector, encoding, g_array_new(FALSE, FALSE, sizeof(float)),
                          g_array_new(FALSE, FALSE, sizeof(uint32_t))};
}

static void pairs_done(struct pairs *pairs)
{
    g_array_unref(pairs->values);
    g_array_unref(pairs->labels);
}

/* `features` and `solver` are the selector's. */
static void pairs_add(struct pairs *pairs, const struct instance *instance, const float *features,
                      size_t solver, struct observation observation)
{
    if (observation.state == OBSERVATION_MISSING)
        return;
    size_t solvers = pairs->selector->n_solvers, at = pairs->values->len;
    g_array_set_size(pairs->values, (guint)(at + encoding_width(pairs->encoding, solvers)));
    float *code = encode_input(pairs->encoding, features, &g_array_index(pairs->values, float, at));
    encode_solver(pairs->encoding, solvers, solver, code);
    uint32_t label = class_of_observation(pairs->selector->rule, instance, observation);
    g_array_append_val(pairs->labels, label);
}

static void pairs_add_row(struct pairs *pairs, const struct draft *draft, size_t row)
{
    const struct instance *instance = draft->rows[row];
    for (size_t c = 0; c < draft->part->n_solvers; c++)
        pairs_add(pairs, instance, instance->features, draft->part->solvers[c],
                  instance->observations[draft->part->solvers[c]]);
}

static struct training_set training_set_of(const struct pairs *pairs)
{
    return (struct training_set){
        pairs->labels->len, encoding_width(pairs->encoding, pairs->selector->n_solvers),
        (float *)(void *)pairs->values->data, rule_classes(pairs->selector->rule),
        .labels = (uint32_t *)(void *)pairs->labels->data};
}

struct search {
    const struct draft *draft;
    double fraction;              /* of each try */
    struct confusion *confusions; /* for each point of the grid and each fold */
};

/* The folds are of whole inputs. */
static void try_point(size_t index, void *data)
{
    const struct search *search = data;
    const struct draft *draft = search->draft;
    struct hyperparameters hyperparameters =
        method_hyperparameters(draft->method, index / SEARCH_FOLDS, draft->seed, search->fraction);
    Stored__Encoding *encoding = draft_encoding(draft, &hyperparameters);
    struct pairs taught = pairs_new(draft->selector, encoding);
    struct pairs tested = pairs_new(draft->selector, encoding);
    for (size_t row = 0;
         row < draft->row_count &&
         (row < SEARCH_FOLDS || taught.labels->len + tested.labels->len < SEARCH_PAIRS);
         row++)
        pairs_add_row(row % SEARCH_FOLDS == index % SEARCH_FOLDS ? &tested : &taught, draft, row);

    struct training_set training_set = training_set_of(&taught), test = training_set_of(&tested);
    g_autoptr(Stored__Predictor) predictor =
        learner_fit(draft->method->learner, &training_set, &hyperparameters);
    for (size_t row = 0; row < test.rows; row++) {
        float chances[MAX_CLASSES];
        uint32_t guess =
            predictor_classify(predictor, test.values + row * test.inputs, chances, test.outputs);
        search->confusions[index].counts[test.labels[row]][guess]++;
    }
    pairs_done(&taught);
    pairs_done(&tested);
    stored__encoding__free_unpacked(encoding, NULL);
}

/* The point of the method's grid with the best F1, which makes the rare classes count. */
static size_t search_grid(const struct draft *draft, size_t points, double fraction)
{
    size_t tries = points * SEARCH_FOLDS, best = 0;
    g_autofree struct confusion *confusions = g_new0(struct confusion, tries);
    work_each(tries, try_point, &(struct search){draft, fraction / (double)tries, confusions});
    double most = 0;
    for (size_t point = 0; point < points; point++) {
        struct confusion sum = {0};
        for (size_t fold = 0; fold < SEARCH_FOLDS; fold++)
            confusion_add(&sum, &confusions[point * SEARCH_FOLDS + fold]);
        double f1 = confusion_quality(&sum).f1;
        best = f1 > most ? point : best;
        most = MAX(f1, most);
    }
    return best;
}

void draft_add_classifier(const struct draft *draft, double fraction)
{
    Stored__Part *part = draft->part;
    size_t points = method_grid_size(draft->method), point = 0;
    if (points > 1 && draft->row_count >= SEARCH_FOLDS) {
        point = search_grid(draft, points, fraction * SEARCH_SHARE);
        part->tuned = method_describe_point(draft->method, point);
        fraction *= 1 - SEARCH_SHARE;
    }
    struct hyperparameters hyperparameters =
        method_hyperparameters(draft->method, point, draft->seed, fraction);
    part->encoding = draft_encoding(draft, &hyperparameters);
    struct pairs pairs = pairs_new(draft->selector, part->encoding);
    size_t rows = 0;
    while (rows < draft->row_count && pairs.labels->len < MAX_PAIRS)
        pairs_add_row(&pairs, draft, rows++);

    struct training_set training_set = training_set_of(&pairs);
    part->predictors = g_new(Stored__Predictor *, 1);
    part->predictors[part->n_predictors++] =
        learner_fit(draft->method->learner, &training_set, &hyperparameters);
    pairs_done(&pairs);
    part->seen = g_new(uint64_t, rows);
    for (size_t row = 0; part->predictors[0]->n_gram && row < rows; row++)
        part->seen[part->n_seen++] = draft->rows[row]->id;
}

/* For each of the part's columns, that solver in the data set, or -1. */
static int *locate_columns(const Stored__Selector *selector, const Stored__Part *part,
                           const struct dataset *dataset)
{
    int *places = g_new(int, part->n_solvers);
    for (size_t c = 0; c < part->n_solvers; c++) {
        const Stored__Solver *solver = selector->solvers[part->solvers[c]];
        places[c] = -1;
        for (size_t s = 0; s < dataset->solvers->len; s++)
            if (g_str_equal(dataset_solver_at(dataset, s).name, solver->name) &&
                g_str_equal(dataset_solver_at(dataset, s).version, solver->version))
                places[c] = (int)s;
    }
    return places;
}

static size_t extend_part(const Stored__Selector *selector, Stored__Part *part,
                          const struct dataset *dataset)
{
    g_autofree int *places = locate_columns(selector, part, dataset);
    g_autofree int *sources = features_locate((const char *const *)selector->features,
                                              selector->n_features, dataset->feature_names);
    g_autofree float *features = g_new0(float, selector->n_features);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    size_t before = part->n_seen;
    part->seen = g_renew(uint64_t, part->seen, before + dataset->instances->len);
    for (size_t i = 0; i < before; i++)
        g_hash_table_add(seen, &part->seen[i]);

    for (size_t i = 0; i < dataset->instances->len;) {
        struct pairs pairs = pairs_new(selector, part->encoding);
        size_t from = i;
        for (; i < dataset->instances->len && pairs.labels->len < MAX_PAIRS; i++) {
            const struct instance *instance = dataset->instances->pdata[i];
            size_t had = pairs.labels->len;
            if (g_hash_table_contains(seen, &instance->id) ||
                (*part->logic && !g_str_equal(part->logic, instance->logic)))
                continue;
            for (size_t f = 0; f < selector->n_features; f++)
                features[f] = sources[f] < 0 ? 0 : instance->features[sources[f]];
            for (size_t c = 0; c < part->n_solvers; c++)
                if (places[c] >= 0)
                    pairs_add(&pairs, instance, features, part->solvers[c],
                              instance->observations[places[c]]);
            if (pairs.labels->len > had)
                part->seen[part->n_seen++] = instance->id;
        }
        struct training_set training_set = training_set_of(&pairs);
        if (training_set.rows)
            learner_extend(part->predictors[0], &training_set, 0);
        pairs_done(&pairs);
        work_advance((double)(i - from) / (double)(dataset->instances->len * selector->n_parts));
    }
    part->instances += (uint32_t)(part->n_seen - before);
    return part->n_seen - before;
}

int fit_more(Stored__Selector *selector, const struct dataset *dataset, struct error *error)
{
    size_t added = 0;
    bool extensible = false;
    for (size_t i = 0; selector->rule == STORED__RULE__CAO && i < selector->n_parts; i++) {
        Stored__Part *part = selector->parts[i];
        if (part->n_predictors && part->predictors[0]->n_gram && part->predictors[0]->n_shifts &&
            part->predictors[0]->n_classes == CAO_CLASSES) {
            extensible = true;
            added += extend_part(selector, part, dataset);
        }
    }
    if (!extensible)
        return error_set(error, -EINVAL, "only cao-bl and cao-hybrid can be extended, not %.100s",
                         selector->method);
    if (!added)
        return error_set(
            error, -EINVAL,
            "no input is new to that selector and of a logic and solvers that it knows");
    return (int)added;
}
