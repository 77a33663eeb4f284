#include "client/ctl/import/results_sibyl.h"

#include "base/text.h"

#include <errno.h>
#include <jansson.h>

#define SIBYL_LIMIT_S 1200

struct labels {
    struct results *results;
    char **solvers; /* or NULL */
    double limit_s;
    size_t queries;
};

/* A JSON object that is still to be read. */
struct group {
    json_t *object;
    int fold;
    size_t width; /* the length of its lists, once one has been seen */
};

bool results_are_json(const GString *bytes)
{
    const char *start = text_after_mark(bytes->str);
    return start[strspn(start, " \t\r\n")] == '{';
}

static int take_query(struct labels *labels, struct group *group, const char *name,
                      const json_t *times, struct error *error)
{
    size_t count = json_array_size(times);
    group->width = labels->solvers ? g_strv_length(labels->solvers)
                   : group->width  ? group->width
                                   : count;
    if (!count)
        return error_set(error, -EINVAL, "expected a list of seconds");
    if (count != group->width)
        return error_set(error, -EINVAL, "it has %zu times for %zu solvers", count, group->width);
    int r = 0;
    for (size_t s = 0; r == 0 && s < count; s++) {
        const json_t *time = json_array_get(times, s);
        if (!json_is_number(time) || json_number_value(time) < 0)
            return error_set(error, -EINVAL, "item %zu is not a number of seconds", s + 1);
        g_autofree char *solver = labels->solvers ? g_strstrip(g_strdup(labels->solvers[s]))
                                                  : g_strdup_printf("solver%zu", s + 1);
        struct result_row row = {name, .solver = solver, .limit_s = labels->limit_s,
                                 .fold = group->fold};
        r = results_add_score(labels->results, row, json_number_value(time), error);
    }
    labels->queries++;
    return r;
}

/* Walks nested objects: queries may be grouped under "train" and "test", and those under the names
 * of tracks or logics. */
static int take_groups(struct labels *labels, json_t *root, const char *path, struct error *error)
{
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct group));
    g_array_append_vals(groups, &(struct group){.object = root}, 1);
    for (size_t i = 0; i < groups->len; i++) {
        struct group group = g_array_index(groups, struct group, i);
        for (void *at = json_object_iter(group.object); at;
             at = json_object_iter_next(group.object, at)) {
            const char *key = json_object_iter_key(at);
            struct group inner = {json_object_iter_value(at),
                                  .fold = g_ascii_strcasecmp(key, "test") == 0    ? 1
                                          : g_ascii_strcasecmp(key, "train") == 0 ? -1
                                                                                  : group.fold};
            if (json_is_object(inner.object))
                g_array_append_val(groups, inner);
            else if (take_query(labels, &group, key, inner.object, error) < 0)
                return error_set(error, -EINVAL, "%s: \"%.200s\": %s", path, key, error->message);
        }
    }
    return labels->queries ? 0 : error_set(error, -EINVAL, "%s has no queries", path);
}

int results_parse_sibyl(const char *path, const GString *text, const char *solvers, double limit_s,
                        struct results *results, struct error *error)
{
    const char *start = text_after_mark(text->str);
    json_error_t failure;
    json_t *root = json_loadb(start, text->len - (size_t)(start - text->str),
                              JSON_REJECT_DUPLICATES, &failure);
    if (!root)
        return error_set(error, -EINVAL, "%s:%d: not valid JSON: %s", path, failure.line,
                         failure.text);
    g_auto(GStrv) names = solvers ? g_strsplit(solvers, ",", -1) : NULL;
    struct labels labels = {results, names, .limit_s = limit_s > 0 ? limit_s : SIBYL_LIMIT_S};
    int r = take_groups(&labels, root, path, error);
    json_decref(root);
    return r;
}
