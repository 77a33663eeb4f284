#include "client/ctl/import/results_aslib.h"

#include "base/file.h"
#include "client/ctl/import/arff.h"
#include "client/ctl/import/scenario.h"
#include "client/lib/input.h"
#include "frame.h"

#include <errno.h>
#include <math.h>

#define DESCRIPTION "description.txt"

struct reader {
    struct scenario scenario;
    struct results *rows;

    /* Of the current file: */
    struct arff table;
    GArray *columns; /* of int: the indices of the columns that are used */
    const char *feature_names;
};

struct file {
    const char *name;
    bool required;
    int (*find_columns)(struct reader *reader, struct error *error);
    /* Reads one row. The file of runs creates the inputs, so there `input` may be NULL. */
    int (*take)(struct reader *reader, size_t row, const char *name, Vsel__ImportInput *input,
                struct error *error);
};

static int need_column(struct reader *reader, const char *name, struct error *error)
{
    int column = arff_column(&reader->table, name);
    g_array_append_val(reader->columns, column);
    return column < 0 ? error_set(error, -EINVAL, "there is no attribute %.100s", name) : 0;
}

static const char *cell_at(const struct reader *reader, size_t row, size_t index)
{
    return arff_cell(&reader->table, row, g_array_index(reader->columns, int, index));
}

/* Reads a number between `least` and `most`. A missing value gives NaN. */
static int number_at(const struct reader *reader, size_t row, size_t index, double least,
                     double most, double *number, struct error *error)
{
    const char *text = cell_at(reader, row, index);
    char *end = NULL;
    *number = text ? g_ascii_strtod(text, &end) : NAN;
    if (!text || (end > text && !*end && !(*number < least) && !(*number > most)))
        return 0;
    return error_set(error, -EINVAL, "%.100s: expected a number%s, not \"%.40s\"",
                     (char *)reader->table.names->pdata[g_array_index(reader->columns, int, index)],
                     isfinite(least) ? " in range" : "", text);
}

enum { ALGORITHM, TIME, STATUS };

static int find_runs(struct reader *reader, struct error *error)
{
    const char *const names[] = {"algorithm", reader->scenario.measure, "runstatus"};
    int r = 0;
    for (size_t i = 0; r == 0 && i < G_N_ELEMENTS(names); i++)
        r = need_column(reader, names[i], error);
    return r;
}

static int take_run(struct reader *reader, size_t row, const char *name, Vsel__ImportInput *input,
                    struct error *error)
{
    (void)input;
    const char *status = cell_at(reader, row, STATUS) ? cell_at(reader, row, STATUS) : "?";
    if (g_ascii_strcasecmp(status, "not_applicable") == 0)
        return 0;
    int known = g_ascii_strcasecmp(status, "ok") == 0      ? RUN_SOLVED
                : g_ascii_strcasecmp(status, "other") == 0 ? RUN_UNKNOWN
                                                           : run_status_parse(status);
    if (known < 0 || run_status_verdict((enum run_status)known))
        return error_set(error, -EINVAL,
                         "runstatus: expected ok, timeout, memout, not_applicable, crash or other, "
                         "not \"%.40s\"",
                         status);
    double time_s, limit_s = reader->scenario.limit_s;
    if (number_at(reader, row, TIME, 0, 1e9, &time_s, error) < 0)
        return -EINVAL;
    if (!cell_at(reader, row, ALGORITHM) || (known == RUN_SOLVED && isnan(time_s)))
        return error_set(error, -EINVAL, "a run needs an algorithm, and a time if it is ok");
    struct result_row run = {name,
                             "",
                             "",
                             cell_at(reader, row, ALGORITHM),
                             "",
                             known == RUN_SOLVED && time_s > limit_s ? RUN_TIMEOUT
                                                                     : (enum run_status)known,
                             .wall_s = fmin(time_s, limit_s),
                             .cpu_s = -1,
                             .limit_s = limit_s,
                             .scenario = reader->scenario.name};
    return results_add(reader->rows, &run, error);
}

static int find_features(struct reader *reader, struct error *error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int c = 0; c < (int)reader->table.names->len; c++) {
        const char *name = reader->table.names->pdata[c];
        g_autofree char *lower = g_ascii_strdown(name, -1);
        if (g_str_equal(lower, "instance_id") || g_str_equal(lower, "repetition") ||
            g_hash_table_contains(reader->scenario.barred, lower))
            continue;
        g_string_append_printf(names, "%s%s", names->len ? "\n" : "", name);
        g_array_append_val(reader->columns, c);
    }
    reader->feature_names = g_intern_string(names->str);
    return names->len ? 0 : error_set(error, -EINVAL, "the default steps provide no feature");
}

static int take_features(struct reader *reader, size_t row, const char *name,
                         Vsel__ImportInput *input, struct error *error)
{
    (void)name;
    if (!input->row) {
        input->row = g_new(Vsel__Row, 1);
        vsel__row__init(input->row);
    }
    input->row->scenario = (char *)g_intern_string(reader->scenario.name);
    input->row->feature_names = (char *)reader->feature_names;
    input->row->n_features = reader->columns->len;
    input->row->features = g_renew(float, input->row->features, reader->columns->len);
    int r = 0;
    for (size_t f = 0; r == 0 && f < reader->columns->len; f++) {
        double value;
        r = number_at(reader, row, f, -INFINITY, INFINITY, &value, error);
        input->row->features[f] = (float)CLAMP(value, -G_MAXFLOAT, G_MAXFLOAT);
    }
    return r;
}

static int find_steps(struct reader *reader, struct error *error)
{
    int r = 0;
    for (size_t i = 0; r == 0 && i < reader->scenario.steps->len; i++)
        r = need_column(reader, reader->scenario.steps->pdata[i], error);
    return r;
}

static int take_costs(struct reader *reader, size_t row, const char *name, Vsel__ImportInput *input,
                      struct error *error)
{
    (void)name;
    int r = 0;
    input->row->features_s = 0;
    for (size_t i = 0; r == 0 && i < reader->columns->len; i++) {
        double cost_s;
        r = number_at(reader, row, i, 0, 1e6, &cost_s, error);
        input->row->features_s += isnan(cost_s) ? 0 : cost_s;
    }
    return r;
}

static int take_statuses(struct reader *reader, size_t row, const char *name,
                         Vsel__ImportInput *input, struct error *error)
{
    (void)name, (void)error;
    for (size_t i = 0; i < reader->columns->len; i++)
        input->row->presolved |= cell_at(reader, row, i) &&
                                 g_ascii_strcasecmp(cell_at(reader, row, i), "presolved") == 0;
    return 0;
}

static int find_folds(struct reader *reader, struct error *error)
{
    return need_column(reader, "fold", error);
}

static int take_fold(struct reader *reader, size_t row, const char *name, Vsel__ImportInput *input,
                     struct error *error)
{
    (void)name;
    double fold;
    if (number_at(reader, row, 0, 1, FRAME_MAX_FOLDS, &fold, error) < 0 || fold != floor(fold))
        return error_set(error, -EINVAL, "fold: expected a whole number from 1 to %d",
                         FRAME_MAX_FOLDS);
    input->fold = (int32_t)fold;
    return 0;
}

static const struct file files[] = {
    {"algorithm_runs.arff", true, find_runs, take_run},
    {"feature_values.arff", true, find_features, take_features},
    {"feature_costs.arff", false, find_steps, take_costs},
    {"feature_runstatus.arff", false, find_steps, take_statuses},
    {"cv.arff", false, find_folds, take_fold},
};

/* Only the first repetition counts. An instance without runs is skipped. */
static int take_rows(struct reader *reader, const struct file *file, const char *path,
                     struct error *error)
{
    const struct arff *table = &reader->table;
    int instance = arff_column(table, "instance_id"), repetition = arff_column(table, "repetition");
    if ((instance < 0 ? need_column(reader, "instance_id", error)
                      : file->find_columns(reader, error)) < 0)
        return error_set(error, -EINVAL, "%s: %s", path, error->message);
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < table->lines->len; row++) {
        const char *name = arff_cell(table, row, instance);
        const char *round = repetition < 0 ? NULL : arff_cell(table, row, repetition);
        Vsel__ImportInput *input =
            name ? results_find(reader->rows, reader->scenario.name, name) : NULL;
        if ((round && g_ascii_strtod(round, NULL) > 1) || (name && !input && file != files))
            continue;
        if (!name)
            error_describe(error, "instance_id: it is missing");
        if (!name || file->take(reader, row, name, input, error) < 0)
            return error_set(error, -EINVAL, "%s:%zu: %s", path,
                             g_array_index(table->lines, size_t, row), error->message);
        g_hash_table_add(met, input);
    }
    for (size_t i = 0; file != files && i < reader->rows->inputs->len; i++) {
        const Vsel__ImportInput *input =
            ((struct result_input *)reader->rows->inputs->pdata[i])->message;
        if (!g_hash_table_contains(met, input) &&
            results_find(reader->rows, reader->scenario.name, input->name) == input)
            return error_set(error, -EINVAL, "%s has no row for %.300s", path, input->name);
    }
    return table->lines->len ? 0 : error_set(error, -EINVAL, "%s has no rows", path);
}

static int read_file(struct reader *reader, const char *folder, const struct file *file,
                     struct error *error)
{
    g_autofree char *plain = g_build_filename(folder, file->name, NULL);
    g_autofree char *found = input_locate(plain);
    const char *path = found ? found : plain;
    g_autoptr(GString) text = g_string_new(NULL);
    int r = input_read(path, RESULTS_MAX_BYTES, text, error);
    if (r < 0)
        return r == -ENOENT && !file->required ? 0 : r;
    g_array_set_size(reader->columns, 0);
    r = arff_parse(path, text, &reader->table, error);
    if (r == 0)
        r = take_rows(reader, file, path, error);
    arff_done(&reader->table);
    return r;
}

char *results_aslib_folder(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return g_strdup(path);
    return g_str_equal(name, DESCRIPTION) ? g_path_get_dirname(path) : NULL;
}

int results_read_aslib(const char *folder, struct results *rows, struct error *error)
{
    g_autofree char *path = g_build_filename(folder, DESCRIPTION, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    int r = file_read(path, SCHEMA_MAX_BYTES, text, error);
    if (r < 0)
        return error_set(error, r, "a folder is read as an ASlib scenario: %s", error->message);
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(int));
    struct reader reader = {.rows = rows, .columns = columns};
    r = scenario_parse(path, text, &reader.scenario, error);
    for (size_t i = 0; r == 0 && i < G_N_ELEMENTS(files); i++)
        r = read_file(&reader, folder, &files[i], error);
    scenario_done(&reader.scenario);
    return r;
}
