#include "client/ctl/import/scenario.h"

#include "client/ctl/import/results.h"

#include <errno.h>

struct step {
    const char *name;
    struct texts provides, requirements;
};

struct description {
    const char *name;
    double limit_s;
    struct texts measures, types, defaults;
    struct list steps;
};

#define AT(member) offsetof(struct description, member)

static const struct field step_fields[] = {
    {"provides", FIELD_TEXTS, .offset = offsetof(struct step, provides)},
    {"requires", FIELD_TEXTS, .offset = offsetof(struct step, requirements)},
    {0},
};

static const struct field fields[] = {
    {"scenario_id", FIELD_TEXT, AT(name), .required = true},
    {"performance_measures", FIELD_TEXTS, AT(measures), .required = true},
    {"performance_type", FIELD_TEXTS, AT(types), .required = true},
    {"algorithm_cutoff_time", FIELD_NUMBER, AT(limit_s), true, RESULTS_LEAST_LIMIT_S, .max = 1e9},
    {"default_steps", FIELD_TEXTS, .offset = AT(defaults)},
    {"feature_steps", FIELD_NAMED, AT(steps), true, .fields = step_fields,
     .item_size = sizeof(struct step)},
    {0},
};

static gboolean same_name(const void *one, const void *other)
{
    return g_ascii_strcasecmp(one, other) == 0;
}

static void add_step(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, same_name, NULL))
        g_ptr_array_add(names, (char *)name);
}

static int choose_steps(const struct description *d, struct scenario *out, struct error *error)
{
    const struct step *steps = d->steps.items, *end = steps + d->steps.count;
    for (size_t i = 0; i < (d->defaults.count ? d->defaults.count : d->steps.count); i++)
        add_step(out->steps, d->defaults.count ? d->defaults.items[i] : steps[i].name);
    for (size_t i = 0; i < out->steps->len; i++) {
        const struct step *step = steps;
        while (step < end && !same_name(step->name, out->steps->pdata[i]))
            step++;
        if (step == end)
            return error_set(error, -EINVAL, "feature_steps has no step %.100s",
                             (char *)out->steps->pdata[i]);
        for (size_t k = 0; k < step->requirements.count; k++)
            add_step(out->steps, step->requirements.items[k]);
    }
    for (const struct step *step = steps; step < end; step++) {
        bool used = g_ptr_array_find_with_equal_func(out->steps, step->name, same_name, NULL);
        for (size_t k = 0; !used && k < step->provides.count; k++)
            g_hash_table_add(out->barred, g_ascii_strdown(step->provides.items[k], -1));
    }
    return 0;
}

int scenario_parse(const char *path, const GString *text, struct scenario *out, struct error *error)
{
    *out = (struct scenario){.steps = g_ptr_array_new(),
                             .barred = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             .memory = g_ptr_array_new_with_free_func(g_free)};
    struct description d = {0};
    int r = schema_parse(&(struct schema){fields, .memory = out->memory, .open = true}, path, text,
                         &d, error);
    if (d.types.count && d.types.items[0] && !same_name(d.types.items[0], "runtime"))
        return error_set(error, -EINVAL, "%s: performance_type: only runtime is read, not %.40s",
                         path, d.types.items[0]);
    if (r < 0)
        return r;
    out->name = d.name;
    out->limit_s = d.limit_s;
    out->measure = d.measures.items[0];
    r = choose_steps(&d, out, error);
    return r < 0 ? error_set(error, r, "%s: %s", path, error->message) : 0;
}

void scenario_done(struct scenario *scenario)
{
    g_ptr_array_unref(scenario->steps);
    g_hash_table_unref(scenario->barred);
    g_ptr_array_unref(scenario->memory);
}
