#include "train/report/export.h"

/* An input has two texts that may be paths. */
enum column { NAME, FAMILY, COLUMN_COUNT };

struct renaming {
    GPtrArray *paths[COLUMN_COUNT]; /* of each instance */
    GPtrArray *roots;               /* the deepest common folder below each top-level folder */
};

/* `collect` logs a name as it was typed, and its absolute folder as the family. Beside absolute
 * names, a relative one must be taken from the same root as they are. */
static char *path_of(const struct instance *instance, enum column column, bool any_absolute)
{
    const char *text = column == NAME ? instance->name : instance->family;
    if (g_path_is_absolute(text))
        return g_canonicalize_filename(text, NULL);
    if (column == FAMILY || !any_absolute || !g_path_is_absolute(instance->family))
        return g_strdup(text);
    g_autofree char *file = g_path_get_basename(text);
    return g_canonicalize_filename(file, instance->family);
}

/* The length of the leading folders that both have; 0 if that is only "/". */
static size_t common_length(const char *one, const char *other)
{
    size_t common = 0;
    for (size_t i = 0;; i++) {
        if ((!one[i] || one[i] == '/') && (!other[i] || other[i] == '/'))
            common = i;
        if (!one[i] || one[i] != other[i])
            return common;
    }
}

static size_t find_root(const GPtrArray *roots, const char *folder)
{
    size_t index = 0;
    while (index < roots->len && !common_length(roots->pdata[index], folder))
        index++;
    return index;
}

static char *folder_of(const char *path, enum column column)
{
    return column == NAME ? g_path_get_dirname(path) : g_strdup(path);
}

static void add_root(GPtrArray *roots, const char *folder)
{
    size_t index = find_root(roots, folder);
    if (index == roots->len)
        g_ptr_array_add(roots, g_strdup(folder));
    char *root = roots->pdata[index];
    root[common_length(root, folder)] = '\0';
}

/* With a `label`, each root is called by that and its number. Without, a root is left out. */
static char *rename_path(const struct renaming *r, enum column column, size_t index,
                         const char *label)
{
    const char *path = r->paths[column]->pdata[index];
    if (!g_path_is_absolute(path))
        return g_strdup(path);
    g_autofree char *folder = folder_of(path, column);
    size_t root = find_root(r->roots, folder);
    const char *rest = path + strlen(r->roots->pdata[root]);
    rest += *rest == '/';
    if (label)
        return g_strdup_printf("%s%zu%s%s", label, root + 1, *rest ? "/" : "", rest);
    return g_strdup(*rest ? rest : ".");
}

static bool keeps_apart(const struct renaming *r, const char *label)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        g_autoptr(GHashTable) origins =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (size_t i = 0; i < r->paths[column]->len; i++) {
            char *renamed = rename_path(r, column, i, label), *path = r->paths[column]->pdata[i];
            const char *earlier = g_hash_table_lookup(origins, renamed);
            g_hash_table_insert(origins, renamed, path);
            if (earlier && !g_str_equal(earlier, path))
                return false;
        }
    }
    return true;
}

static int by_path(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static void analysis(struct renaming *r, const GPtrArray *instances)
{
    bool any_absolute = false;
    for (size_t i = 0; i < instances->len; i++)
        any_absolute |= g_path_is_absolute(((struct instance *)instances->pdata[i])->name) != 0;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        for (size_t i = 0; i < instances->len; i++) {
            char *path = path_of(instances->pdata[i], column, any_absolute);
            g_autofree char *folder = folder_of(path, column);
            g_ptr_array_add(r->paths[column], path);
            if (g_path_is_absolute(path))
                add_root(r->roots, folder);
        }
    }
    g_ptr_array_sort(r->roots, by_path); /* so that their numbers do not depend on the log */
}

void export_hide_paths(struct dataset *dataset)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) roots = g_ptr_array_new_with_free_func(g_free);
    struct renaming r = {{names, families}, roots};
    analysis(&r, dataset->instances);

    g_autoptr(GString) label = g_string_new("root");
    bool labelled = roots->len > 1 || !keeps_apart(&r, NULL);
    while (labelled && !keeps_apart(&r, label->str))
        g_string_append_c(label, '_');
    for (size_t i = 0; i < dataset->instances->len; i++) {
        struct instance *instance = dataset->instances->pdata[i];
        g_autofree char *family = rename_path(&r, FAMILY, i, labelled ? label->str : NULL);
        instance->family = g_intern_string(family);
        g_free(instance->name);
        instance->name = rename_path(&r, NAME, i, labelled ? label->str : NULL);
    }
}
