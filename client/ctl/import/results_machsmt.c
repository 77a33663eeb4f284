#include "client/ctl/import/results_machsmt.h"

#include "client/ctl/import/seconds.h"
#include "client/ctl/import/sheet.h"

#include <errno.h>
#include <math.h>

enum { BENCHMARK, SOLVER, SCORE, COLUMN_COUNT };

static const struct sheet_column columns[COLUMN_COUNT] = {
    [BENCHMARK] = {"benchmark", .required = true, .filled = true},
    [SOLVER] = {"solver", .required = true, .filled = true},
    [SCORE] = {"score", .required = true, .content = SHEET_TIME},
};

struct table {
    struct results *results; /* NULL on the first pass, which only looks at the scores */
    double limit_s;
    char decimal_mark;
    double highest[3]; /* the highest distinct scores, in falling order */
    size_t highest_rows;
};

static int take_row(const char *const *cells, char separator, void *data, struct error *error)
{
    (void)separator;
    struct table *table = data;
    double score_s;
    int r = seconds_read(table->decimal_mark, "score", cells[SCORE], 0, &score_s, error);
    if (r < 0)
        return r;
    if (table->results)
        return results_add_score(table->results,
                                 (struct result_row){cells[BENCHMARK], .solver = cells[SOLVER],
                                                     .limit_s = table->limit_s},
                                 score_s, error);
    table->highest_rows =
        (score_s > *table->highest ? 0 : table->highest_rows) + (score_s >= *table->highest);
    for (size_t i = 0; i < G_N_ELEMENTS(table->highest) && score_s != table->highest[i]; i++) {
        double lesser = fmin(score_s, table->highest[i]);
        table->highest[i] = fmax(score_s, table->highest[i]);
        score_s = lesser;
    }
    return r;
}

/* Infers the time limit, or returns 0. An unsolved run scores twice the limit, and a wrong answer
 * ten times. A high score in only one row is not enough, since it may be a real runtime. */
static double limit_shown(const struct table *table)
{
    const double *highest = table->highest;
    bool has_wrong = highest[0] == 5 * highest[1] && highest[1] >= 2 * highest[2];
    highest += has_wrong;
    bool shows = highest[0] == floor(highest[0]) && highest[0] >= 2 * highest[1];
    return shows && (has_wrong || table->highest_rows > 1) ? highest[0] / 2 : 0;
}

int results_parse_machsmt(const char *path, const GString *text, double *limit_s,
                          struct results *results, struct error *error)
{
    struct table table = {0};
    int r = seconds_find_mark(path, text, columns, COLUMN_COUNT, &table.decimal_mark, error);
    if (r == 0)
        r = sheet_read(path, text, columns, COLUMN_COUNT, take_row, &table, error);
    if (r < 0)
        return r;
    *limit_s = table.limit_s = *limit_s > 0 ? *limit_s : limit_shown(&table);
    if (table.limit_s < RESULTS_LEAST_LIMIT_S)
        return error_set(error, -EINVAL,
                         "%s: its scores do not show which runs are unsolved; give their time "
                         "limit with --timeout",
                         path);
    table.results = results;
    return sheet_read(path, text, columns, COLUMN_COUNT, take_row, &table, error);
}
