/* The format is that of Bischl et al., "ASlib: A Benchmark Library for Algorithm Selection" (2016).
 */
#include "train/evaluate.h"
#include "train/report/export.h"

#include <errno.h>
#include <math.h>

enum { FOLDS = 10 };

#define STEP "vsel"

struct scenario {
    const struct dataset *dataset;
    const char *name;
    GPtrArray *instances, *ids, *solvers;
    float limit_s;
    GString *out;
    struct export_sink sink;
};

/* In double quotes, as both ARFF and YAML read them. */
static void add_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, g_ascii_iscntrl(*text) ? ' ' : *text);
    }
    g_string_append_c(out, '"');
}

/* A name can stand for several instances, such as a task under two properties. */
static GPtrArray *make_ids(const GPtrArray *instances)
{
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < instances->len; i++) {
        const char *name = ((struct instance *)instances->pdata[i])->name;
        char *id = g_hash_table_contains(taken, name) ? g_strdup_printf("%s#%zu", name, i)
                                                      : g_strdup(name);
        g_hash_table_add(taken, id);
        g_ptr_array_add(ids, id);
    }
    return ids;
}

static void begin_table(const struct scenario *s, const char *attributes)
{
    g_string_assign(s->out, "@RELATION ");
    add_quoted(s->out, s->name);
    g_string_append_printf(
        s->out, "\n\n@ATTRIBUTE instance_id STRING\n@ATTRIBUTE repetition NUMERIC\n%s", attributes);
}

static const struct instance *begin_row(const struct scenario *s, size_t index)
{
    add_quoted(s->out, s->ids->pdata[index]);
    g_string_append(s->out, ",1,");
    return s->instances->pdata[index];
}

static void send(const struct scenario *s, const char *file)
{
    s->sink.take(file, s->out, s->sink.data);
}

static void write_runs(const struct scenario *s)
{
    static const char *const statuses[] = {[OBSERVATION_MISSING] = "not_applicable",
                                           [OBSERVATION_CENSORED] = "timeout",
                                           [OBSERVATION_BROKEN] = "crash",
                                           [OBSERVATION_FAILED] = "other",
                                           [OBSERVATION_SOLVED] = "ok",
                                           [OBSERVATION_WRONG] = "other"};
    begin_table(s, "@ATTRIBUTE algorithm STRING\n@ATTRIBUTE runtime NUMERIC\n@ATTRIBUTE runstatus "
                   "{ok, timeout, memout, not_applicable, crash, other}\n\n@DATA\n");
    for (size_t i = 0; i < s->instances->len; i++) {
        for (size_t k = 0; k < s->solvers->len; k++) {
            struct observation observation = begin_row(s, i)->observations[k];
            add_quoted(s->out, s->solvers->pdata[k]);
            g_string_append_printf(s->out, ",%.9g,%s\n",
                                   observation.state > OBSERVATION_CENSORED ? observation.time_s
                                                                            : s->limit_s,
                                   statuses[observation.state]);
        }
    }
    send(s, "algorithm_runs.arff");
}

static void write_features(const struct scenario *s)
{
    begin_table(s, "");
    for (size_t f = 0; f < s->dataset->feature_count; f++) {
        add_quoted(g_string_append(s->out, "@ATTRIBUTE "), s->dataset->feature_names[f]);
        g_string_append(s->out, " NUMERIC\n");
    }
    g_string_append(s->out, "\n@DATA\n");
    for (size_t i = 0; i < s->instances->len; i++) {
        const float *features = begin_row(s, i)->features;
        for (size_t f = 0; f < s->dataset->feature_count; f++)
            g_string_append_printf(s->out, isnan(features[f]) ? "?," : "%.9g,", features[f]);
        s->out->str[s->out->len - 1] = '\n';
    }
    send(s, "feature_values.arff");

    begin_table(s, "@ATTRIBUTE " STEP " NUMERIC\n\n@DATA\n");
    for (size_t i = 0; i < s->instances->len; i++)
        g_string_append_printf(s->out, "%.9g\n", begin_row(s, i)->features_s);
    send(s, "feature_costs.arff");

    begin_table(s, "@ATTRIBUTE " STEP
                   " {ok, timeout, memout, presolved, crash, other, unknown}\n\n@DATA\n");
    for (size_t i = 0; i < s->instances->len; i++)
        g_string_append(s->out, begin_row(s, i)->presolved ? "presolved\n" : "ok\n");
    send(s, "feature_runstatus.arff");
}

static void write_folds(const struct scenario *s)
{
    bool has_own = true;
    for (size_t i = 0; i < s->instances->len; i++)
        has_own &= ((struct instance *)s->instances->pdata[i])->fold > 0;
    g_autofree int *folds = folds_assign(s->dataset, s->instances,
                                         has_own ? SPLIT_OWN : SPLIT_RANDOM, &(unsigned){FOLDS}, 0);
    begin_table(s, "@ATTRIBUTE fold NUMERIC\n\n@DATA\n");
    for (size_t i = 0; i < s->instances->len; i++) {
        begin_row(s, i);
        g_string_append_printf(s->out, "%d\n", folds[i] + 1);
    }
    send(s, "cv.arff");
}

static void add_feature_list(const struct scenario *s, const char *key, const char *indent)
{
    g_string_append_printf(s->out, "%s%s:\n", indent, key);
    for (size_t f = 0; f < s->dataset->feature_count; f++) {
        g_string_append_printf(s->out, "%s- ", indent);
        add_quoted(s->out, s->dataset->feature_names[f]);
        g_string_append_c(s->out, '\n');
    }
}

static void write_description(const struct scenario *s)
{
    add_quoted(g_string_assign(s->out, "scenario_id: "), s->name);
    g_string_append_printf(s->out,
                           "\nperformance_measures: [runtime]\nperformance_type: [runtime]\n"
                           "maximize: [false]\nalgorithm_cutoff_time: %.9g\n"
                           "algorithm_cutoff_memory: '?'\nfeatures_cutoff_time: '?'\n"
                           "features_cutoff_memory: '?'\nmetainfo_algorithms:\n",
                           s->limit_s);
    for (size_t k = 0; k < s->solvers->len; k++) {
        add_quoted(g_string_append(s->out, "  "), s->solvers->pdata[k]);
        g_string_append(s->out, ": {configuration: '', deterministic: true}\n");
    }
    add_feature_list(s, "features_deterministic", "");
    g_string_append(s->out, "features_stochastic: null\nnumber_of_feature_steps: 1\n"
                            "default_steps: [" STEP "]\nfeature_steps:\n  " STEP ":\n");
    add_feature_list(s, "provides", "    ");
    send(s, "description.txt");
}

int export_aslib(struct dataset *dataset, const char *scenario, struct export_sink sink,
                 struct error *error)
{
    g_autoptr(GPtrArray) instances = complete_instances(dataset->instances);
    if (!instances->len)
        return error_set(error, -EINVAL,
                         "ASlib needs inputs that every solver has run on; use collect first");
    float limit_s = INFINITY;
    for (size_t i = 0; i < instances->len; i++) {
        const struct instance *instance = instances->pdata[i];
        if (instance->untimed)
            return error_set(error, -EINVAL, "ASlib needs times, and the runs on %.300s have none",
                             instance->name);
        limit_s = MIN(limit_s, instance->limit_s);
    }
    dataset_lower_limit(dataset, limit_s);

    g_autoptr(GPtrArray) ids = make_ids(instances);
    g_autoptr(GPtrArray) solvers = dataset_solver_labels(dataset);
    g_autoptr(GString) out = g_string_new(NULL);
    struct scenario s = {dataset, scenario, instances, ids, solvers, limit_s, out, sink};
    write_description(&s);
    write_runs(&s);
    write_features(&s);
    write_folds(&s);
    return 0;
}
