#include "train/folds.h"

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

GHashTable *folds_assign(const GPtrArray *instances, unsigned folds, bool grouped, uint32_t seed)
{
    GHashTable *fold_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GPtrArray) logics = instances_by_logic(instances);
    for (unsigned l = 0; l < logics->len; l++) {
        g_autoptr(GPtrArray) units = make_units(logics->pdata[l], grouped, random);
        g_autofree size_t *sizes = g_new0(size_t, folds);
        for (size_t u = 0; u < units->len; u++) {
            /* Each logic starts at another fold, so that small ones do not all share the first. */
            unsigned smallest = l % folds;
            for (unsigned fold = 0; fold < folds; fold++)
                if (sizes[fold] < sizes[smallest])
                    smallest = fold;
            const GPtrArray *unit = units->pdata[u];
            sizes[smallest] += unit->len;
            for (size_t i = 0; i < unit->len; i++)
                g_hash_table_insert(fold_of, unit->pdata[i], GUINT_TO_POINTER(smallest));
        }
    }
    return fold_of;
}
