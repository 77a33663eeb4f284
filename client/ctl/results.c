#include "ctl/results.h"

#include "base/outcome.h"
#include "ctl/sheet.h"
#include "frame.h"

#include <errno.h>

enum { QUERY, SOLVER, ANSWER, WALL, LIMIT, CPU, FAMILY, EXPECTED, COLUMN_COUNT };
enum { MAX_RUNS = 2000 }; /* of one query: they travel in one frame */

static const struct sheet_column columns[COLUMN_COUNT] = {
    [QUERY] = {"query", true},    [SOLVER] = {"solver", true},      [ANSWER] = {"answer", true},
    [WALL] = {"wall_s", true},    [LIMIT] = {"timeout_s", true},    [CPU] = {"cpu_s", false},
    [FAMILY] = {"family", false}, [EXPECTED] = {"expected", false},
};

struct results {
    GPtrArray *inputs;
    GHashTable *by_query;

    /* A comma may be a decimal mark or group thousands; the file as a whole must tell which. */
    size_t point_line, comma_line;
    bool comma_is_decimal;
};

static void note_mark(struct results *results, const char *text, size_t line)
{
    const char *comma = strchr(text, ',');
    if (strchr(text, '.') && !results->point_line)
        results->point_line = line;
    if (comma && !results->comma_line)
        results->comma_line = line;
    if (comma && (*text == '0' || comma - text > 3 || strlen(comma) != strlen(",000")))
        results->comma_is_decimal = true;
}

static int read_seconds(struct results *results, const char *const *cells, int column, size_t line,
                        double *seconds, struct error *error)
{
    note_mark(results, cells[column], line);
    g_autofree char *text = g_strdelimit(g_strdup(cells[column]), ",", '.');
    char *end;
    *seconds = g_ascii_strtod(text, &end);
    if (end == text || *end || !(*seconds >= 0 && *seconds <= 1e9) ||
        (column == LIMIT && *seconds < 0.001))
        return error_set(error, -EINVAL, "%s: expected a number of seconds, not \"%.40s\"",
                         columns[column].name, cells[column]);
    return 0;
}

static int read_run(struct results *results, const char *const *cells, size_t line, Vsel__Run *run,
                    double *limit_s, struct error *error)
{
    for (int column = QUERY; column <= SOLVER; column++)
        if (!*cells[column])
            return error_set(error, -EINVAL, "%s: the cell is empty", columns[column].name);
    if (!g_utf8_validate(cells[SOLVER], -1, NULL))
        return error_set(error, -EINVAL, "solver: the name is not UTF-8; save the file as UTF-8");
    int status = run_status_parse(cells[ANSWER]);
    if (status < 0)
        return error_set(error, -EINVAL,
                         "answer: expected sat, unsat, unknown, timeout, memout, crash or error, "
                         "not \"%.40s\"",
                         cells[ANSWER]);
    run->solver = g_strdup(cells[SOLVER]);
    run->status = g_strdup(run_status_name((enum run_status)status));

    int r = read_seconds(results, cells, LIMIT, line, limit_s, error);
    run->wall_s = *limit_s;
    if (r == 0 && (*cells[WALL] || verdict_is_decided(run_status_verdict((enum run_status)status))))
        r = read_seconds(results, cells, WALL, line, &run->wall_s, error);
    run->cpu_s = run->wall_s;
    if (r == 0 && *cells[CPU])
        r = read_seconds(results, cells, CPU, line, &run->cpu_s, error);
    return r;
}

static Vsel__ImportInput *input_for(struct results *results, const char *const *cells)
{
    Vsel__ImportInput *input = g_hash_table_lookup(results->by_query, cells[QUERY]);
    if (input)
        return input;
    input = g_new(Vsel__ImportInput, 1);
    vsel__import_input__init(input);
    input->name = g_strdup(cells[QUERY]);
    input->family = *cells[FAMILY] ? g_strdup(cells[FAMILY]) : g_path_get_dirname(cells[QUERY]);
    g_ptr_array_add(results->inputs, input);
    g_hash_table_insert(results->by_query, input->name, input);
    return input;
}

static int read_expected(Vsel__ImportInput *input, const char *cell, struct error *error)
{
    int verdict = *cell ? verdict_parse(cell) : VERDICT_UNKNOWN;
    if (verdict == VERDICT_UNKNOWN)
        return 0;
    if (verdict < 0 || !verdict_is_decided((enum verdict)verdict))
        return error_set(error, -EINVAL, "expected: should be sat, unsat or unknown, not \"%.40s\"",
                         cell);
    if (!*input->expected)
        input->expected = g_strdup(verdict_name((enum verdict)verdict));
    if (verdict_parse(input->expected) != verdict)
        return error_set(error, -EINVAL, "expected: an earlier row of this query says %s",
                         input->expected);
    return 0;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vsel__Run, frame_free)

static int take_row(const char *const *cells, size_t line, void *data, struct error *error)
{
    g_autoptr(Vsel__Run) run = g_new(Vsel__Run, 1);
    vsel__run__init(run);
    double limit_s = 0;
    int r = read_run(data, cells, line, run, &limit_s, error);
    if (r < 0)
        return r;
    Vsel__ImportInput *input = input_for(data, cells);
    input->limit_s = MAX(input->limit_s, limit_s);
    r = read_expected(input, cells[EXPECTED], error);
    if (r < 0)
        return r;

    for (size_t i = 0; i < input->n_runs; i++) {
        const Vsel__Run *earlier = input->runs[i];
        if (!g_str_equal(earlier->solver, run->solver))
            continue;
        if (g_str_equal(earlier->status, run->status) && earlier->wall_s == run->wall_s)
            return 0;
        return error_set(error, -EINVAL,
                         "an earlier row has another result of %.100s on this query", run->solver);
    }
    if (input->n_runs == MAX_RUNS)
        return error_set(error, -EINVAL, "a query can have at most %d solvers", MAX_RUNS);
    input->runs = g_renew(Vsel__Run *, input->runs, input->n_runs + 1);
    input->runs[input->n_runs++] = g_steal_pointer(&run);
    return 0;
}

int results_parse(const char *path, const GString *text, GPtrArray **inputs, struct error *error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(frame_free);
    g_autoptr(GHashTable) by_query = g_hash_table_new(g_str_hash, g_str_equal);
    struct results results = {.inputs = found, .by_query = by_query};
    int r = sheet_read(path, text, columns, COLUMN_COUNT, take_row, &results, error);
    if (r < 0)
        return r;
    if (results.comma_line && (results.point_line || !results.comma_is_decimal))
        return error_set(
            error, -EINVAL,
            "%s:%zu: the comma in a time may be a decimal mark or may group thousands; "
            "write the times with one decimal mark and no grouping",
            path, results.comma_line);
    if (!found->len)
        return error_set(error, -EINVAL, "%s has no rows under its header", path);
    *inputs = g_steal_pointer(&found);
    return 0;
}
