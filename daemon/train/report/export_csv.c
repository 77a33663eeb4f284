#include "base/formula.h"
#include "train/report/export.h"

#include <csv.h>
#include <math.h>

/* With the comma after it. */
static void add_text(GString *out, const char *text)
{
    g_autofree char *safe = g_strconcat(looks_like_formula(text) ? "'" : "", text, NULL);
    size_t at = out->len, length = csv_write(NULL, 0, safe, strlen(safe));
    g_string_set_size(out, at + length);
    csv_write(out->str + at, length, safe, strlen(safe));
    g_string_append_c(out, ',');
}

static void add_number(GString *out, float value)
{
    if (!isnan(value))
        g_string_append_printf(out, "%.9g", value);
    g_string_append_c(out, ',');
}

static void end_row(GString *out)
{
    out->str[out->len - 1] = '\n';
}

static void add_input(GString *out, const struct instance *instance)
{
    add_text(out, instance->name);
    add_text(out, instance->logic);
    add_text(out, instance->family);
}

static const char *answer_of(const struct instance *instance, struct observation observation)
{
    if (observation.state == OBSERVATION_WRONG)
        return verdict_name(verdict_opposite(instance->verdict));
    if (observation.state == OBSERVATION_SOLVED)
        return instance->verdict ? verdict_name(instance->verdict) : run_status_name(RUN_SOLVED);
    if (observation.state == OBSERVATION_CENSORED)
        return run_status_name(instance->complete ? RUN_TIMEOUT : RUN_CENSORED);
    return run_status_name(observation.state == OBSERVATION_BROKEN ? RUN_ERROR : RUN_UNKNOWN);
}

static void add_runs(GString *out, const struct dataset *dataset)
{
    g_autoptr(GPtrArray) labels = dataset_solver_labels(dataset);
    g_string_append(out, "solver,answer,expected,wall_s,timeout_s\n");
    for (size_t i = 0; i < dataset->instances->len; i++) {
        const struct instance *instance = dataset->instances->pdata[i];
        for (size_t s = 0; s < labels->len; s++) {
            struct observation observation = instance->observations[s];
            if (observation.state == OBSERVATION_MISSING)
                continue;
            add_input(out, instance);
            add_text(out, labels->pdata[s]);
            g_string_append_printf(out, "%s,%s,", answer_of(instance, observation),
                                   verdict_name(instance->verdict));
            add_number(out, instance->untimed ? NAN : observation.time_s);
            add_number(out, instance->limit_s);
            end_row(out);
        }
    }
}

static void add_features(GString *out, const struct dataset *dataset)
{
    g_string_append(out, "features_s,");
    for (size_t f = 0; f < dataset->feature_count; f++)
        add_text(out, dataset->feature_names[f]);
    end_row(out);
    for (size_t i = 0; i < dataset->instances->len; i++) {
        const struct instance *instance = dataset->instances->pdata[i];
        add_input(out, instance);
        add_number(out, instance->features_s);
        for (size_t f = 0; f < dataset->feature_count; f++)
            add_number(out, instance->features[f]);
        end_row(out);
    }
}

void export_csv(const struct dataset *dataset, struct export_sink sink)
{
    const char *start = dataset->kind == KIND_C ? "task,property,family," : "query,logic,family,";
    g_autoptr(GString) out = g_string_new(start);
    add_runs(out, dataset);
    sink.take("runs.csv", out, sink.data);
    add_features(g_string_assign(out, start), dataset);
    sink.take("features.csv", out, sink.data);
}
