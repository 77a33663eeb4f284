#include "model/dataset.h"

static void free_instance(void *data)
{
    struct instance *instance = data;
    g_free(instance->features);
    g_free(instance->cells);
    g_free(instance);
}

void dataset_init(struct dataset *dataset, const char *const *feature_names)
{
    *dataset = (struct dataset){
        .feature_names = feature_names,
        .feature_count = g_strv_length((char **)feature_names),
        .solvers = g_array_new(FALSE, FALSE, sizeof(struct dataset_solver)),
        .instances = g_ptr_array_new_with_free_func(free_instance),
    };
}

void dataset_done(struct dataset *dataset)
{
    g_array_unref(dataset->solvers);
    g_ptr_array_unref(dataset->instances);
}

struct instance *dataset_add(struct dataset *dataset, const char *logic, const char *family)
{
    struct instance *instance = g_new(struct instance, 1);
    *instance = (struct instance){
        .logic = g_intern_string(logic),
        .family = g_intern_string(family),
        .features = g_new0(float, dataset->feature_count),
        .cells = g_new0(struct cell, dataset->solvers->len),
    };
    g_ptr_array_add(dataset->instances, instance);
    return instance;
}

void dataset_drop_unrun(struct dataset *dataset)
{
    GPtrArray *all = dataset->instances;
    dataset->instances = g_ptr_array_new_with_free_func(free_instance);
    for (size_t i = 0; i < all->len; i++) {
        struct instance *instance = all->pdata[i];
        size_t s = 0;
        while (s < dataset->solvers->len && instance->cells[s].state == CELL_MISSING)
            s++;
        if (s < dataset->solvers->len)
            g_ptr_array_add(dataset->instances, instance);
        else
            free_instance(instance);
    }
    g_free(g_ptr_array_free(all, FALSE));
}

double cell_par2(struct cell cell, double limit_s)
{
    return cell.state == CELL_SOLVED && cell.time_s <= limit_s ? cell.time_s : 2 * limit_s;
}

GPtrArray *instances_by_logic(const GPtrArray *instances)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_logic = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < instances->len; i++) {
        struct instance *instance = instances->pdata[i];
        GPtrArray *group = g_hash_table_lookup(by_logic, instance->logic);
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_logic, (char *)instance->logic, group);
        }
        g_ptr_array_add(group, instance);
    }
    return groups;
}

int *features_locate(const char *const *wanted, size_t count, const char *const *names)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *const *name = names; *name; name++)
        g_hash_table_insert(known, (char *)*name, (void *)name);
    int *indices = g_new(int, count);
    for (size_t f = 0; f < count; f++) {
        const char *const *name = g_hash_table_lookup(known, wanted[f]);
        indices[f] = name ? (int)(name - names) : -1;
    }
    return indices;
}
