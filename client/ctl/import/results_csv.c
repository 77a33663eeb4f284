#include "client/ctl/import/results_csv.h"

#include "client/ctl/import/seconds.h"
#include "client/ctl/import/sheet.h"

#include <errno.h>

enum { QUERY, SOLVER, ANSWER, WALL, LIMIT, CPU, FAMILY, EXPECTED, PROPERTY, VERSION, COLUMN_COUNT };

static const struct sheet_column columns[COLUMN_COUNT] = {
    [QUERY] = {"query", true, "task", .filled = true},
    [SOLVER] = {"solver", true, "tool", .filled = true},
    [ANSWER] = {"answer", .required = true},
    [WALL] = {"wall_s", .content = SHEET_TIME},
    [LIMIT] = {"timeout_s", .required = true, .content = SHEET_TIME_LIMIT},
    [CPU] = {"cpu_s", .content = SHEET_TIME},
    [FAMILY] = {.name = "family"},
    [EXPECTED] = {.name = "expected"},
    [PROPERTY] = {.name = "property"},
    [VERSION] = {"version", .alias = "year"},
};

struct table {
    struct results *results;
    char decimal_mark;
};

static int read_seconds(struct table *table, const char *const *cells, int column, double *seconds,
                        struct error *error)
{
    return seconds_read(table->decimal_mark, columns[column].name, cells[column],
                        column == LIMIT ? RESULTS_LEAST_LIMIT_S : 0, seconds, error);
}

static int read_verdicts(const char *const *cells, struct result_row *row, struct error *error)
{
    int status = run_status_parse(cells[ANSWER]);
    int expected = *cells[EXPECTED] ? verdict_parse(cells[EXPECTED]) : VERDICT_UNKNOWN;
    const char *verdicts = *cells[PROPERTY] ? "true, false" : "sat, unsat";
    if (status < 0)
        return error_set(
            error, -EINVAL,
            "answer: expected %s, solved, unknown, timeout, memout, crash or error, not \"%.40s\"",
            verdicts, cells[ANSWER]);
    if (expected < 0 || (expected && !verdict_is_decided((enum verdict)expected)))
        return error_set(error, -EINVAL, "expected: should be %s or unknown, not \"%.40s\"",
                         verdicts, cells[EXPECTED]);
    row->status = (enum run_status)status;
    row->expected = (enum verdict)expected;
    return 0;
}

/* A C task may lack times and a limit, since results for C are often published without them. */
static int read_times(struct table *table, const char *const *cells, struct result_row *row,
                      struct error *error)
{
    bool is_task = *row->property;
    bool needs_time = !is_task && !*cells[CPU] && run_status_solves(row->status);
    int r = 0;
    if ((row->limit_stated = *cells[LIMIT] || !is_task))
        r = read_seconds(table, cells, LIMIT, &row->limit_s, error);
    if (r == 0 && (*cells[WALL] || needs_time))
        r = read_seconds(table, cells, WALL, &row->wall_s, error);
    if (r == 0 && *cells[CPU])
        r = read_seconds(table, cells, CPU, &row->cpu_s, error);
    return r;
}

static int take_row(const char *const *cells, char separator, void *data, struct error *error)
{
    (void)separator;
    struct table *table = data;
    struct result_row row = {cells[QUERY],
                             cells[FAMILY],
                             cells[PROPERTY],
                             cells[SOLVER],
                             *cells[PROPERTY] ? cells[VERSION] : "",
                             .wall_s = -1,
                             .cpu_s = -1,
                             .limit_s = RESULTS_TASK_LIMIT_S};
    int r = read_verdicts(cells, &row, error);
    if (r == 0)
        r = read_times(table, cells, &row, error);
    return r < 0 ? r : results_add(table->results, &row, error);
}

int results_parse_csv(const char *path, const GString *text, struct results *results,
                      struct error *error)
{
    struct table table = {.results = results};
    int r = seconds_find_mark(path, text, columns, COLUMN_COUNT, &table.decimal_mark, error);
    return r < 0 ? r : sheet_read(path, text, columns, COLUMN_COUNT, take_row, &table, error);
}
