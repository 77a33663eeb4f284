#include "train/fit.h"

#include "base/theory.h"
#include "selector/encoding.h"
#include "selector/selector.h"
#include "train/draft.h"
#include "train/learners/work.h"
#include "train/prune.h"

#include <math.h>

enum {
    MAX_ROWS = 10000, /* of one part, so that a selector's size does not grow with the log */
    EVEN_ROWS = 160,
    MAX_PAIRED = 32, /* solvers, since each pair of them gets a forest */
};

/* A part with more solvers is pruned to at most so many. A verifier takes long to start, so only a
 * few can share a plan. */
static const size_t most_solvers[KIND_COUNT] = {[KIND_SMT] = 32, [KIND_C] = 8, [KIND_TABLE] = 32};

/* Rows without times would make every plan a single pick, so a minority of them is left out. */
static void sample_rows(struct draft *f, const GPtrArray *instances)
{
    size_t untimed = 0;
    for (size_t i = 0; i < instances->len; i++)
        untimed += ((struct instance *)instances->pdata[i])->untimed;
    g_autoptr(GRand) random = g_rand_new_with_seed(f->seed);
    g_autofree uint32_t *order = indices_new(instances->len, random);
    f->rows = g_new0(const struct instance *, MIN(instances->len, MAX_ROWS));
    for (size_t i = 0; i < instances->len && f->row_count < MAX_ROWS; i++) {
        const struct instance *instance = instances->pdata[order[i]];
        if (!instance->untimed || 2 * untimed >= instances->len)
            f->rows[f->row_count++] = instance;
    }
}

static float stored_time(struct observation observation)
{
    if (observation.state == OBSERVATION_WRONG)
        return -1;
    return observation.state == OBSERVATION_SOLVED ? observation.time_s : INFINITY;
}

/* A verifier that is wrong at all has a blind spot, which the features may not show. */
static bool has_wrong_verifier(const struct draft *f)
{
    for (size_t row = 0; f->dataset->kind == KIND_C && row < f->row_count; row++)
        for (size_t s = 0; s < f->dataset->solvers->len; s++)
            if (f->rows[row]->observations[s].state == OBSERVATION_WRONG)
                return true;
    return false;
}

/* A published method still ranks every solver, but no unsound one runs while it serves. */
static void prune(struct draft *f)
{
    Stored__Part *part = f->part;
    size_t count = part->n_solvers, most = most_solvers[f->dataset->kind];
    Stored__Rule rule = f->method->rule;
    bool ours =
        rule == STORED__RULE__SIMILAR || rule == STORED__RULE__EVEN || rule == STORED__RULE__POOLED;
    bool wrong = has_wrong_verifier(f);
    bool drops = ours ? wrong || (!part->untimed && count > most)
                      : rule == STORED__RULE__PAIRWISE && count > MAX_PAIRED;
    if (!drops && !wrong)
        return;
    g_autofree enum fate *fates = g_new(enum fate, count);
    prune_solvers(f->rows, f->row_count, part->solvers, count, most, fates);
    part->pruned = g_new(uint32_t, count);
    part->unsound = g_new(uint32_t, count);
    part->n_solvers = 0;
    for (size_t c = 0; c < count; c++) {
        if (fates[c] == FATE_UNSOUND)
            part->unsound[part->n_unsound++] = part->solvers[c];
        if (fates[c] == FATE_KEPT || !drops)
            part->solvers[part->n_solvers++] = part->solvers[c];
        else
            part->pruned[part->n_pruned++] = part->solvers[c];
    }
}

static void store_times(struct draft *f)
{
    Stored__Part *part = f->part;
    part->solvers = g_new0(uint32_t, f->dataset->solvers->len);
    for (uint32_t s = 0; s < f->dataset->solvers->len; s++) {
        size_t row = 0;
        while (row < f->row_count && f->rows[row]->observations[s].state == OBSERVATION_MISSING)
            row++;
        if (row < f->row_count)
            part->solvers[part->n_solvers++] = s;
    }
    for (size_t row = 0; row < f->row_count; row++)
        part->untimed |= f->rows[row]->untimed;
    prune(f);
    part->times_s = g_new(float, f->row_count * part->n_solvers);
    for (size_t row = 0; row < f->row_count; row++) {
        part->limit_s = MAX(part->limit_s, f->rows[row]->limit_s);
        for (size_t c = 0; c < part->n_solvers; c++)
            part->times_s[part->n_times_s++] =
                stored_time(f->rows[row]->observations[part->solvers[c]]);
    }
}

static void store_weights(const struct draft *f)
{
    bool differ = false;
    for (size_t row = 0; row < f->row_count; row++)
        differ |= f->rows[row]->weight < 1;
    f->part->row_weights = differ ? g_new(float, f->row_count) : NULL;
    for (size_t row = 0; differ && row < f->row_count; row++)
        f->part->row_weights[f->part->n_row_weights++] = f->rows[row]->weight;
}

/* Over all the instances, not only the rows. Solvers that tie for fastest share the win. */
static void count_wins(const struct draft *f, const GPtrArray *instances)
{
    Stored__Part *part = f->part;
    size_t count = part->n_mean_costs = part->n_wins = part->n_solvers;
    g_autofree double *costs = g_new0(double, 2 * count);
    double *totals = costs + count, worst = 0;
    part->mean_costs = g_new0(float, count);
    part->wins = g_new0(float, count);
    for (size_t i = 0; i < instances->len; i++) {
        const struct instance *instance = instances->pdata[i];
        double least = instance->limit_s;
        float winners = 0;
        for (size_t c = 0; c < count; c++) {
            totals[c] += costs[c] =
                observation_par2(instance->observations[part->solvers[c]], instance->limit_s);
            winners = costs[c] < least ? 1 : winners + (costs[c] == least ? 1 : 0.0F);
            least = fmin(least, costs[c]);
        }
        for (size_t c = 0; c < count; c++)
            part->wins[c] += costs[c] == least ? 1 / winners : 0;
        worst += 2 * instance->limit_s;
    }
    for (size_t c = 0; c < count; c++)
        part->mean_costs[c] = (float)fmin(totals[c] / worst, 1);
}

/* How much the choice of solver can matter for a row, from about 0 to 1. */
static double stake(const struct draft *f, size_t row)
{
    double least = INFINITY, sum = 0;
    for (size_t c = 0; c < f->part->n_solvers; c++) {
        least = MIN(least, draft_par2(f, row, c));
        sum += draft_par2(f, row, c);
    }
    return f->rows[row]->weight *
           (0.02 + (sum / (double)f->part->n_solvers - least) / (2 * f->part->limit_s));
}

/* A systematic sample in proportion to the stakes, weighted back. Most rows are easy for every
 * solver, and the few that decide a schedule must not be sampled away. */
static void summarise(struct draft *f)
{
    Stored__Part *part = f->part;
    double total = 0;
    for (size_t row = 0; row < f->row_count; row++)
        total += stake(f, row);

    part->even_rows = g_new(uint32_t, EVEN_ROWS + 1);
    part->even_weights = g_new0(float, EVEN_ROWS + 1);
    double due = 0.5, sum = 0;
    for (size_t row = 0; row < f->row_count && part->n_even_rows <= EVEN_ROWS; row++) {
        double chance = f->row_count <= EVEN_ROWS ? 1 : fmin(stake(f, row) * EVEN_ROWS / total, 1);
        due += chance;
        if (due >= 1) {
            due--;
            sum += f->rows[row]->weight / chance;
            part->even_rows[part->n_even_rows++] = (uint32_t)row;
            part->even_weights[part->n_even_weights++] = (float)(f->rows[row]->weight / chance);
        }
    }
    for (size_t i = 0; i < part->n_even_weights; i++)
        part->even_weights[i] /= (float)sum;
}

static void add_predictors(const struct draft *f, double fraction)
{
    Stored__Rule rule = f->method->rule;
    if (rule == STORED__RULE__CAO || rule == STORED__RULE__LI)
        draft_add_classifier(f, fraction);
    else if (rule == STORED__RULE__HARDNESS)
        draft_add_hardness(f, fraction);
    else if (rule == STORED__RULE__PAIRWISE)
        draft_add_pairwise(f, fraction);
    else if (rule == STORED__RULE__NEAREST_WINNERS || rule == STORED__RULE__THOMPSON)
        draft_add_medley(f, fraction);
    else
        work_advance(fraction);
}

struct parts {
    const struct fitting *how;
    const GPtrArray *all, *groups, *names;
    Stored__Selector *selector;
};

/* The first part is over all logics. Cao's classifier for C lies there, since the property is one
 * of its inputs; every other predictor is for one logic. */
static void fit_part(size_t index, void *data)
{
    const struct parts *parts = data;
    const struct fitting *how = parts->how;
    const GPtrArray *instances = index ? parts->groups->pdata[index - 1] : parts->all;
    struct draft f = {how->dataset,
                      how->method,
                      how->seed,
                      parts->selector,
                      .part = STORED_NEW(Part, part),
                      .checkpoints = how->checkpoints};
    parts->selector->parts[index] = f.part;
    f.part->logic = g_strdup(index ? parts->names->pdata[index - 1] : "");
    f.part->instances = instances->len;
    sample_rows(&f, instances);
    store_times(&f);
    store_weights(&f);
    count_wins(&f, instances);
    summarise(&f);

    double fraction = how->fraction * instances->len / parts->all->len;
    bool similar = how->method->rule == STORED__RULE__SIMILAR;
    bool pooled = how->method->rule == STORED__RULE__CAO && how->dataset->kind == KIND_C;
    bool graphs = rule_reads_graphs(how->method->rule);
    if (index && graphs)
        draft_add_sibyl(&f, fraction);
    else if (index && (similar || how->explains))
        draft_add_likeness(&f, similar ? fraction : 0);
    if (!similar && !graphs && pooled == !index)
        add_predictors(&f, fraction);
    g_free(f.rows);
}

/* Joins the logics that have fewer than `least` instances by their theories. Adds each group's name
 * to `names`. */
static GPtrArray *group_instances(const GPtrArray *instances, size_t least, GPtrArray *names)
{
    GPtrArray *groups = instances_by_logic(instances);
    while (names->len < groups->len) {
        GPtrArray *group = groups->pdata[names->len];
        const char *logic = ((struct instance *)group->pdata[0])->logic;
        const char *name = group->len < least && theory_of(logic) ? theory_of(logic) : logic;
        guint at;
        if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, &at)) {
            g_ptr_array_extend(groups->pdata[at], group, NULL, NULL);
            g_ptr_array_remove_index(groups, names->len);
        } else {
            g_ptr_array_add(names, (char *)name);
        }
    }
    return groups;
}

Stored__Selector *fit_selector(const struct fitting *how, const GPtrArray *instances)
{
    const struct dataset *dataset = how->dataset;
    Stored__Selector *selector = STORED_NEW(Selector, selector);
    selector->method = g_strdup(how->method->name);
    selector->rule = how->method->rule;
    selector->shape = how->method->shape;
    selector->kind = g_strdup(kind_name(dataset->kind));
    selector->imported = dataset->imported;
    selector->n_features = dataset->feature_count;
    selector->features = g_strdupv((char **)dataset->feature_names);
    if (selector->rule == STORED__RULE__POOLED)
        selector_add_pooled_features(selector, how->method);

    selector->solvers = g_new(Stored__Solver *, dataset->solvers->len);
    for (size_t s = 0; s < dataset->solvers->len; s++) {
        Stored__Solver *solver = selector->solvers[selector->n_solvers++] =
            STORED_NEW(Solver, solver);
        solver->name = g_strdup(dataset_solver_at(dataset, s).name);
        solver->version = g_strdup(method_setting(how->method, SETTING_PORTABLE)
                                       ? SELECTOR_ANY_VERSION
                                       : dataset_solver_at(dataset, s).version);
        if (dataset_solver_at(dataset, s).flags)
            solver->flags = g_strdup(dataset_solver_at(dataset, s).flags);
    }

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) groups =
        group_instances(instances, method_setting(how->method, SETTING_POOL), names);
    selector->n_parts = groups->len + 1;
    selector->parts = g_new0(Stored__Part *, selector->n_parts);
    work_each(selector->n_parts, fit_part,
              &(struct parts){how, instances, groups, names, selector});
    return selector;
}
