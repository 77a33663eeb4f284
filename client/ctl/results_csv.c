#include "ctl/results_csv.h"

#include "ctl/sheet.h"

#include <errno.h>

enum { QUERY, SOLVER, ANSWER, WALL, LIMIT, CPU, FAMILY, EXPECTED, PROPERTY, VERSION, COLUMN_COUNT };

static const struct sheet_column columns[COLUMN_COUNT] = {
    [QUERY] = {"query", true, "task"},
    [SOLVER] = {"solver", true, "tool"},
    [ANSWER] = {"answer", .required = true},
    [WALL] = {.name = "wall_s"},
    [LIMIT] = {"timeout_s", .required = true},
    [CPU] = {.name = "cpu_s"},
    [FAMILY] = {.name = "family"},
    [EXPECTED] = {.name = "expected"},
    [PROPERTY] = {.name = "property"},
    [VERSION] = {"version", false, "year"},
};

struct table {
    struct results *results;
    size_t rows;

    /* A comma may be a decimal mark or group thousands; the file as a whole must tell which. */
    size_t point_line, comma_line;
    bool comma_is_decimal;
};

static void note_mark(struct table *table, const char *text, size_t line)
{
    const char *comma = strchr(text, ',');
    if (strchr(text, '.') && !table->point_line)
        table->point_line = line;
    if (comma && !table->comma_line)
        table->comma_line = line;
    if (comma && (*text == '0' || comma - text > 3 || strlen(comma) != strlen(",000")))
        table->comma_is_decimal = true;
}

static int read_seconds(struct table *table, const char *const *cells, int column, size_t line,
                        double *seconds, struct error *error)
{
    note_mark(table, cells[column], line);
    g_autofree char *text = g_strdelimit(g_strdup(cells[column]), ",", '.');
    char *end;
    *seconds = g_ascii_strtod(text, &end);
    if (end == text || *end || !(*seconds >= 0 && *seconds <= 1e9) ||
        (column == LIMIT && *seconds < 0.001))
        return error_set(error, -EINVAL, "%s: expected a number of seconds, not \"%.40s\"",
                         columns[column].name, cells[column]);
    return 0;
}

static int read_verdicts(const char *const *cells, struct result_row *row, struct error *error)
{
    int status = run_status_parse(cells[ANSWER]);
    int expected = *cells[EXPECTED] ? verdict_parse(cells[EXPECTED]) : VERDICT_UNKNOWN;
    const char *verdicts = *cells[PROPERTY] ? "true, false" : "sat, unsat";
    if (status < 0)
        return error_set(
            error, -EINVAL,
            "answer: expected %s, unknown, timeout, memout, crash or error, not \"%.40s\"",
            verdicts, cells[ANSWER]);
    if (expected < 0 || (expected && !verdict_is_decided((enum verdict)expected)))
        return error_set(error, -EINVAL, "expected: should be %s or unknown, not \"%.40s\"",
                         verdicts, cells[EXPECTED]);
    row->status = (enum run_status)status;
    row->expected = (enum verdict)expected;
    return 0;
}

/* Results on tasks are often published without times. */
static int read_times(struct table *table, const char *const *cells, size_t line,
                      struct result_row *row, struct error *error)
{
    bool is_task = *row->property;
    bool needs_time =
        !is_task && !*cells[CPU] && verdict_is_decided(run_status_verdict(row->status));
    int r = 0;
    if ((row->limit_stated = *cells[LIMIT] || !is_task))
        r = read_seconds(table, cells, LIMIT, line, &row->limit_s, error);
    if (r == 0 && (*cells[WALL] || needs_time))
        r = read_seconds(table, cells, WALL, line, &row->wall_s, error);
    if (r == 0 && *cells[CPU])
        r = read_seconds(table, cells, CPU, line, &row->cpu_s, error);
    return r;
}

static int take_row(const char *const *cells, size_t line, void *data, struct error *error)
{
    struct table *table = data;
    for (int column = QUERY; column <= SOLVER; column++)
        if (!*cells[column])
            return error_set(error, -EINVAL, "%s: the cell is empty",
                             *cells[PROPERTY] ? columns[column].alias : columns[column].name);
    struct result_row row = {cells[QUERY],
                             cells[FAMILY],
                             cells[PROPERTY],
                             cells[SOLVER],
                             *cells[PROPERTY] ? cells[VERSION] : "",
                             .wall_s = -1,
                             .cpu_s = -1,
                             .limit_s = RESULTS_TASK_LIMIT_S};
    table->rows++;
    int r = read_verdicts(cells, &row, error);
    if (r == 0)
        r = read_times(table, cells, line, &row, error);
    return r < 0 ? r : results_add(table->results, &row, error);
}

int results_parse_csv(const char *path, const GString *text, struct results *results,
                      struct error *error)
{
    struct table table = {.results = results};
    int r = sheet_read(path, text, columns, COLUMN_COUNT, take_row, &table, error);
    if (r < 0)
        return r;
    if (table.comma_line && (table.point_line || !table.comma_is_decimal))
        return error_set(
            error, -EINVAL,
            "%s:%zu: the comma in a time may be a decimal mark or may group thousands; "
            "write the times with one decimal mark and no grouping",
            path, table.comma_line);
    return table.rows ? 0 : error_set(error, -EINVAL, "%s has no rows under its header", path);
}
