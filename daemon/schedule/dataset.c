#include "schedule/dataset.h"

static void free_instance(void *data)
{
    struct instance *instance = data;
    g_free(instance->name);
    g_clear_pointer(&instance->graph, g_bytes_unref);
    g_free(instance->features);
    g_free(instance->observations);
    g_free(instance->inverse_weights);
    g_free(instance);
}

void dataset_init(struct dataset *dataset, const char *const *feature_names)
{
    *dataset = (struct dataset){
        .feature_names = (const char *const *)g_strdupv((char **)feature_names),
        .feature_count = g_strv_length((char **)feature_names),
        .solvers = g_array_new(FALSE, FALSE, sizeof(struct configuration_id)),
        .instances = g_ptr_array_new_with_free_func(free_instance),
    };
}

void dataset_add_features(struct dataset *dataset, const char *const *names)
{
    size_t count = g_strv_length((char **)names);
    g_autofree int *known = features_locate(names, count, dataset->feature_names);
    char **all =
        g_renew(char *, (char **)dataset->feature_names, dataset->feature_count + count + 1);
    for (size_t f = 0; f < count; f++)
        if (known[f] < 0)
            all[dataset->feature_count++] = g_strdup(names[f]);
    all[dataset->feature_count] = NULL;
    dataset->feature_names = (const char *const *)all;
}

void dataset_done(struct dataset *dataset)
{
    g_strfreev((char **)dataset->feature_names);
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
        .observations = g_new0(struct observation, dataset->solvers->len),
        .weight = 1,
        .inverse_weights = g_new0(float, dataset->solvers->len),
    };
    g_ptr_array_add(dataset->instances, instance);
    return instance;
}

void dataset_drop_unusable(struct dataset *dataset)
{
    GPtrArray *all = dataset->instances;
    g_autoptr(GHashTable) tested = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < all->len; i++)
        if (((struct instance *)all->pdata[i])->held_out)
            g_hash_table_add(tested, &((struct instance *)all->pdata[i])->id);
    g_autoptr(GPtrArray) dropped = g_ptr_array_new_with_free_func(free_instance);
    dataset->instances = g_ptr_array_new_with_free_func(free_instance);
    for (size_t i = 0; i < all->len; i++) {
        struct instance *instance = all->pdata[i];
        size_t s = 0;
        while (s < dataset->solvers->len && instance->observations[s].state == OBSERVATION_MISSING)
            s++;
        bool leaks = !instance->held_out && g_hash_table_contains(tested, &instance->id);
        g_ptr_array_add(s < dataset->solvers->len && !leaks ? dataset->instances : dropped,
                        instance);
    }
    g_free(g_ptr_array_free(all, FALSE));
}

double dataset_lower_limit(struct dataset *dataset, double limit_s)
{
    float highest_s = 0;
    for (size_t i = 0; i < dataset->instances->len; i++) {
        struct instance *instance = dataset->instances->pdata[i];
        highest_s = MAX(highest_s, instance->limit_s);
        instance->limit_s = MIN(instance->limit_s, (float)limit_s);
        for (size_t s = 0; s < dataset->solvers->len; s++)
            if (instance->observations[s].time_s > limit_s)
                instance->observations[s] =
                    (struct observation){OBSERVATION_CENSORED, instance->limit_s};
    }
    return highest_s;
}

static char *solver_label(const struct dataset *dataset, size_t index)
{
    struct configuration_id solver = dataset_solver_at(dataset, index);
    unsigned namesakes = 0, earlier_flags = 0;
    for (size_t s = 0; s < dataset->solvers->len; s++) {
        struct configuration_id other = dataset_solver_at(dataset, s);
        namesakes += s != index && other.name == solver.name;
        earlier_flags += s < index && other.name == solver.name && other.version == solver.version;
    }
    if (earlier_flags)
        return g_strdup_printf("%s %s (flags %u)", solver.name, solver.version, earlier_flags + 1);
    return g_strchomp(g_strconcat(solver.name, " ", namesakes ? solver.version : "", NULL));
}

GPtrArray *dataset_solver_labels(const struct dataset *dataset)
{
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    for (size_t s = 0; s < dataset->solvers->len; s++)
        g_ptr_array_add(labels, solver_label(dataset, s));
    return labels;
}

struct observation observation_of_run(const struct run *run, enum verdict expected)
{
    enum verdict said = run_status_verdict(run->status);
    struct observation observation = {OBSERVATION_FAILED, (float)run->wall_s};
    if (run->trusted)
        observation.state =
            said && expected && said != expected ? OBSERVATION_WRONG : OBSERVATION_SOLVED;
    else if (run->status == RUN_TIMEOUT || run->status == RUN_CENSORED)
        observation.state = OBSERVATION_CENSORED;
    else if (run->status != RUN_UNKNOWN && !said)
        observation.state = OBSERVATION_BROKEN;
    return observation;
}

void observation_merge(struct observation *observation, struct observation later)
{
    bool stopped = later.state == OBSERVATION_CENSORED;
    bool less_known = stopped && later.time_s < observation->time_s;
    bool has_slowed = stopped && observation->state == OBSERVATION_SOLVED &&
                      later.time_s > 2 * observation->time_s + 0.1;
    if (later.state > observation->state || (later.state == observation->state && !less_known) ||
        has_slowed)
        *observation = later;
}

double observation_par2(struct observation observation, double limit_s)
{
    return observation_solves(observation, limit_s) ? observation.time_s : 2 * limit_s;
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
