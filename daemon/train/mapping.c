#include "train/mapping.h"

#include <errno.h>

/* Adds the installed solver to `solvers` and sets its column for the imported one. Several imported
 * solvers, such as one solver's entries of different years, may stand for one installed. */
static int add_mapping(const struct dataset *dataset, const char *mapping, GArray *solvers,
                       int *columns, struct error *error)
{
    const char *equals = strrchr(mapping, '=');
    g_autofree char *from = g_strndup(mapping, (size_t)(equals - mapping));
    g_auto(GStrv) to = g_strsplit(equals + 1, " ", 2);
    struct configuration_id installed = {g_intern_string(to[0]), .version = g_intern_string(to[1])};
    unsigned column = 0;
    while (column < solvers->len &&
           g_array_index(solvers, struct configuration_id, column).name != installed.name)
        column++;
    if (column == solvers->len)
        g_array_append_val(solvers, installed);

    for (size_t s = 0; s < dataset->solvers->len; s++) {
        if (g_str_equal(g_array_index(dataset->solvers, struct configuration_id, s).name, from)) {
            columns[s] = (int)column;
            return 0;
        }
    }
    return error_set(error, -EINVAL, "the data set has no solver %.200s", from);
}

static void move_observations(struct instance *instance, const int *columns, size_t before,
                              size_t after)
{
    g_autofree struct observation *old = instance->observations;
    instance->observations = g_new0(struct observation, after);
    for (size_t s = 0; s < before; s++)
        if (columns[s] >= 0 && old[s].state > instance->observations[columns[s]].state)
            instance->observations[columns[s]] = old[s];
}

int mapping_apply(struct dataset *dataset, char *const *mappings, size_t count, struct error *error)
{
    if (!dataset->imported || dataset->kind == KIND_TABLE)
        return error_set(error, -EINVAL, "--map is only for imported runs on scripts or C tasks");
    size_t before = dataset->solvers->len;
    g_autofree int *columns = g_new(int, before);
    g_autoptr(GArray) solvers = g_array_new(FALSE, FALSE, sizeof(struct configuration_id));
    for (size_t s = 0; s < before; s++)
        columns[s] = -1;
    for (size_t i = 0; i < count; i++) {
        int r = add_mapping(dataset, mappings[i], solvers, columns, error);
        if (r < 0)
            return r;
    }

    for (size_t i = 0; i < dataset->instances->len; i++)
        move_observations(dataset->instances->pdata[i], columns, before, solvers->len);
    g_array_unref(dataset->solvers);
    dataset->solvers = g_steal_pointer(&solvers);
    dataset->imported = false;
    dataset_drop_unusable(dataset);
    if (!dataset->instances->len)
        return error_set(error, -EINVAL, "the mapped solvers ran on none of the chosen inputs");
    return 0;
}
