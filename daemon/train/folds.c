#include "train/folds.h"

#include "train/learners/training_set.h"

const char *split_name(enum split split)
{
    static const char *const names[SPLIT_COUNT] = {"random", "grouped", "grouped",
                                                   "own",    "test",    "rows"};
    return names[split];
}

static int by_size(const void *one, const void *other)
{
    const GPtrArray *a = *(GPtrArray *const *)one, *b = *(GPtrArray *const *)other;
    return (a->len < b->len) - (a->len > b->len);
}

/* What must stay together, in the order in which it is placed. */
static GPtrArray *make_units(const GPtrArray *instances, bool grouped, GRand *random)
{
    GPtrArray *units = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < instances->len; i++) {
        struct instance *instance = instances->pdata[i];
        void *key = grouped ? (void *)instance->family : instance;
        GPtrArray *unit = g_hash_table_lookup(by_key, key);
        if (!unit) {
            unit = g_ptr_array_new();
            g_hash_table_insert(by_key, key, unit);
            g_ptr_array_add(units, unit);
            if (!grouped) {
                gint32 other = g_rand_int_range(random, 0, (gint32)units->len);
                units->pdata[units->len - 1] = units->pdata[other];
                units->pdata[other] = unit;
            }
        }
        g_ptr_array_add(unit, instance);
    }
    g_ptr_array_sort(units, by_size); /* stable */
    return units;
}

static bool has_families(const GPtrArray *instances)
{
    struct instance *const *all = (struct instance **)instances->pdata;
    for (size_t i = 1; i < instances->len; i++)
        if (all[i]->family != all[0]->family)
            return true;
    return false;
}

static void *kin_of(const struct instance *instance, bool grouped)
{
    return (void *)(grouped ? instance->family : g_intern_string(instance->name));
}

/* Gives each instance's fold, keyed by the instance. With `pooled`, a family or a program keeps
 * the fold that it got under an earlier logic. */
static GHashTable *deal_instances(const GPtrArray *instances, unsigned folds, enum split split,
                                  bool pooled, GRand *random)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    GHashTable *fold_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) logics = instances_by_logic(instances);
    for (unsigned l = 0; l < logics->len; l++) {
        bool grouped =
            split == SPLIT_GROUPED || (split == SPLIT_MIXED && has_families(logics->pdata[l]));
        g_autoptr(GPtrArray) units = make_units(logics->pdata[l], grouped, random);
        g_autofree size_t *sizes = g_new0(size_t, folds);
        for (size_t u = 0; u < units->len; u++) {
            /* Each logic starts at another fold, so that small ones do not all share the first. */
            unsigned smallest = l % folds;
            for (unsigned fold = 0; fold < folds; fold++)
                if (sizes[fold] < sizes[smallest])
                    smallest = fold;
            const GPtrArray *unit = units->pdata[u];
            void *known;
            if (g_hash_table_lookup_extended(earlier, kin_of(unit->pdata[0], grouped), NULL,
                                             &known))
                smallest = GPOINTER_TO_UINT(known);
            sizes[smallest] += unit->len;
            for (size_t i = 0; i < unit->len; i++)
                g_hash_table_insert(fold_of, unit->pdata[i], GUINT_TO_POINTER(smallest));
        }
        for (size_t u = 0; pooled && u < units->len; u++) {
            void *first = ((GPtrArray *)units->pdata[u])->pdata[0];
            g_hash_table_insert(earlier, kin_of(first, grouped),
                                g_hash_table_lookup(fold_of, first));
        }
    }
    return fold_of;
}

static int *deal_cells(const GPtrArray *instances, size_t solvers, unsigned folds, GRand *random)
{
    size_t count = instances->len * solvers;
    unsigned dealt[OBSERVATION_WRONG + 1] = {0};
    g_autofree uint32_t *order = indices_new(count, random);
    int *fold_of = g_new0(int, count);
    for (size_t i = 0; i < count; i++) {
        const struct instance *instance = instances->pdata[order[i] / solvers];
        fold_of[order[i]] =
            (int)(dealt[instance->observations[order[i] % solvers].state]++ % folds);
    }
    return fold_of;
}

int *folds_assign(const struct dataset *dataset, const GPtrArray *instances, enum split split,
                  unsigned *folds, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    if (split == SPLIT_ROWS)
        return deal_cells(instances, dataset->solvers->len, *folds, random);
    bool given = split == SPLIT_OWN || split == SPLIT_HELD_OUT;
    g_autoptr(GHashTable) dealt =
        given ? NULL : deal_instances(instances, *folds, split, dataset->kind == KIND_C, random);
    int *fold_of = g_new0(int, instances->len);
    *folds = given ? 1 : *folds;
    for (size_t i = 0; i < instances->len; i++) {
        const struct instance *instance = instances->pdata[i];
        if (split == SPLIT_OWN)
            fold_of[i] = MAX(instance->fold - 1, NO_FOLD);
        else if (split == SPLIT_HELD_OUT)
            fold_of[i] = instance->held_out ? 0 : NO_FOLD;
        else
            fold_of[i] = GPOINTER_TO_INT(g_hash_table_lookup(dealt, instance));
        *folds = MAX(*folds, (unsigned)(fold_of[i] + 1));
    }
    return fold_of;
}
