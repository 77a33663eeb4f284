#include "client/ctl/import/sheet.h"

#include "base/formula.h"
#include "base/text.h"

#include <csv.h>
#include <errno.h>

#define NO_BREAK_SPACE "\xc2\xa0"

enum { MAX_TITLE_LINES = 50, MAX_ROW_BYTES = 1024 * 1024 };

struct reader {
    const struct sheet_column *columns;
    size_t count;
    sheet_visit visit;
    void *data;
    struct error *error;

    char separator;
    size_t line, row_line;
    size_t row_bytes; /* bytes read so far of the current row */
    GPtrArray *row;
    int *places;        /* each column's index in a row, or -1 */
    const char **names; /* its name or its alias, as the header has it */
    size_t width;       /* of the header; 0 until it is found */
    size_t rows;
    int result;

    size_t most_matched; /* the row that came nearest to a header, for the message */
    size_t nearest_line;
    const char *nearest_lacks;
};

static void on_cell(void *bytes, size_t length, void *data)
{
    struct reader *reader = data;
    GString *cell = g_string_new_len(bytes, (gssize)length);
    g_string_replace(cell, BYTE_ORDER_MARK, "", 0); /* left by joining files with cat */
    g_string_replace(cell, NO_BREAK_SPACE, " ", 0);
    if (*cell->str == '\'' && looks_like_formula(cell->str))
        g_string_erase(cell, 0, 1);
    g_ptr_array_add(reader->row, g_strstrip(g_string_free(cell, FALSE)));
}

/* The column's name or alias that the cell spells, or NULL. */
static const char *heading_in(const char *cell, const struct sheet_column *column)
{
    g_autofree char *name = g_strdelimit(g_strdup(cell), " -", '_');
    if (g_ascii_strcasecmp(name, column->name) == 0)
        return column->name;
    return column->alias && g_ascii_strcasecmp(name, column->alias) == 0 ? column->alias : NULL;
}

static void try_header(struct reader *reader)
{
    size_t matched = 0;
    const char *lacks = NULL, *twice = NULL;
    for (size_t c = 0; c < reader->count; c++) {
        reader->places[c] = -1;
        for (unsigned i = 0; i < reader->row->len; i++) {
            const char *name = heading_in(reader->row->pdata[i], &reader->columns[c]);
            if (!name)
                continue;
            reader->names[c] = name;
            twice = reader->places[c] >= 0 ? reader->columns[c].name : twice;
            reader->places[c] = (int)i;
        }
        matched += reader->places[c] >= 0;
        if (!lacks && reader->places[c] < 0 && reader->columns[c].required)
            lacks = reader->columns[c].name;
    }
    if (!lacks) {
        reader->width = reader->row->len;
        if (twice)
            reader->result = error_set(reader->error, -EINVAL, "two columns are named %s", twice);
    } else if (matched > reader->most_matched) {
        reader->most_matched = matched;
        reader->nearest_line = reader->row_line;
        reader->nearest_lacks = lacks;
    }
}

static int take_row(struct reader *reader)
{
    const GPtrArray *row = reader->row;
    size_t filled = row->len;
    while (filled && !*(char *)row->pdata[filled - 1])
        filled--;
    if (filled > reader->width)
        return error_set(reader->error, -EINVAL, "this row has %zu cells, and the header has %zu",
                         filled, reader->width);

    g_autofree const char **cells = g_new0(const char *, reader->count);
    bool repeats_header = true;
    for (size_t c = 0; c < reader->count; c++) {
        int place = reader->places[c];
        cells[c] = place >= 0 && (size_t)place < row->len ? row->pdata[place] : "";
        repeats_header = repeats_header && (place < 0 || heading_in(cells[c], &reader->columns[c]));
    }
    if (!filled || repeats_header)
        return 0;
    for (size_t c = 0; c < reader->count; c++)
        if (reader->columns[c].filled && !*cells[c])
            return error_set(reader->error, -EINVAL, "%s: the cell is empty", reader->names[c]);
    reader->rows++;
    return reader->visit(cells, reader->separator, reader->data, reader->error);
}

static void on_row(int terminator, void *data)
{
    (void)terminator;
    struct reader *reader = data;
    if (reader->result == 0 && reader->width)
        reader->result = take_row(reader);
    else if (reader->result == 0)
        try_header(reader);
    g_ptr_array_set_size(reader->row, 0);
    reader->row_bytes = 0;
}

/* Feeds one line at a time, to know where each row starts. */
static void read_with(struct reader *reader, const char *text, char separator)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    reader->separator = separator;
    reader->line = reader->row_bytes = 0;
    g_ptr_array_set_size(reader->row, 0);
    while (*text && reader->result == 0 && (reader->width || reader->line < MAX_TITLE_LINES)) {
        size_t length = strcspn(text, "\r\n");
        length += strncmp(text + length, "\r\n", 2) == 0 ? 2 : text[length] != '\0';
        reader->line++;
        if (!reader->row_bytes)
            reader->row_line = reader->line;
        if (reader->row_bytes ||
            !strchr("\r\n", text[strspn(text, separator == '\t' ? " " : " \t")]))
            reader->row_bytes += length;
        if (reader->row_bytes > MAX_ROW_BYTES)
            reader->result =
                error_set(reader->error, -EINVAL,
                          "this row is longer than 1 MiB; is a quotation mark missing?");
        else if (csv_parse(&parser, text, length, on_cell, on_row, reader) < length)
            reader->result = error_set(reader->error, -ENOMEM, "the file does not fit in memory");
        text += length;
    }
    /* An open quote would make one cell of all the rows after it. */
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (reader->result == 0 && csv_fini(&parser, on_cell, on_row, reader) != 0 && reader->width)
        reader->result =
            error_set(reader->error, -EINVAL, "a quotation mark in this row is never closed");
    csv_free(&parser);
}

int sheet_read(const char *path, const GString *text, const struct sheet_column *columns,
               size_t count, sheet_visit visit, void *data, struct error *error)
{
    if (strlen(text->str) != text->len)
        return error_set(error, -EINVAL,
                         "%s has zero bytes, as a workbook or UTF-16 has; save it as CSV in UTF-8",
                         path);
    const char *start = text_after_mark(text->str);
    g_autoptr(GPtrArray) row = g_ptr_array_new_with_free_func(g_free);
    g_autofree int *places = g_new(int, count);
    g_autofree const char **names = g_new0(const char *, count);
    struct reader reader = {columns,          count,         visit, data, error, .row = row,
                            .places = places, .names = names};
    for (const char *separator = ",;\t|"; *separator && !reader.width && reader.result == 0;
         separator++)
        read_with(&reader, start, *separator);

    if (reader.result < 0)
        return error_set(error, reader.result, "%s:%zu: %s", path, reader.row_line, error->message);
    if (reader.width)
        return reader.rows ? 0 : error_set(error, -EINVAL, "%s has no rows under its header", path);
    if (reader.most_matched)
        return error_set(error, -ENOMSG, "%s:%zu: the header has no column %s", path,
                         reader.nearest_line, reader.nearest_lacks);
    return error_set(error, -ENOMSG, "%s has no header row with a column %s", path, columns->name);
}
