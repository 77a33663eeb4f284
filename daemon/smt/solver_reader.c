#include "smt/solver_reader.h"

#include "smt/info.h"

enum { MAX_MESSAGE = 400 };

struct solver_reader *solver_reader_new(const struct smt_state *state, const struct solver *solver)
{
    struct solver_reader *reader = g_new0(struct solver_reader, 1);
    solver_writer_init(&reader->writer, state, solver);
    reader->incoming = g_string_new(NULL);
    return reader;
}

void solver_reader_free(struct solver_reader *reader)
{
    if (!reader)
        return;
    solver_writer_done(&reader->writer);
    g_string_free(reader->incoming, TRUE);
    g_free(reader);
}

void solver_reader_begin(struct solver_reader *reader, const struct smt_step *step,
                         const char *logic, struct answer *answer)
{
    solver_writer_begin(&reader->writer, step, logic);
    reader->answer = answer;
    reader->heard = 0;
}

static bool is_error(const char *reply)
{
    return g_str_has_prefix(reply, "(error");
}

/* The first complaint in `reply`, on one line, without the solver's wrapping. */
static GString *first_complaint(const char *reply)
{
    if (is_error(reply))
        reply += strlen("(error") + strspn(reply + strlen("(error"), " \"");
    char start[MAX_MESSAGE];
    g_strlcpy(start, reply, sizeof start);
    static const char *const ends[] = {"\")\n", "\n\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        char *end = strstr(start, ends[i]);
        if (end)
            *end = '\0';
    }
    if (g_str_has_suffix(start, "\")"))
        start[strlen(start) - 2] = '\0';
    return g_string_new(g_strstrip(g_strdelimit(start, "\n\r\t", ' ')));
}

bool smt_reply_is_failure(const char *reply)
{
    return is_error(reply) || g_str_equal(reply, "unsupported");
}

/* "line N: complaint", with the line in the script instead of the one that the solver read. */
static char *describe(const struct solver_reader *reader, const char *reply, uint32_t *line)
{
    const struct solver *solver = reader->writer.solver;
    g_autoptr(GString) complaint = first_complaint(reply);
    g_autoptr(GMatchInfo) match = NULL;
    if (solver->error_regex && g_regex_match(solver->error_regex, complaint->str, 0, &match)) {
        g_autofree char *digits = g_match_info_fetch(match, 1);
        uint64_t written = g_ascii_strtoull(digits, NULL, 10);
        unsigned first = solver_notes(solver, lines_from_zero) ? 0 : solver->first_line;
        uint32_t mapped = solver_writer_script_line(&reader->writer, MAX(written, first) - first);
        *line = MAX(*line, mapped);
        int from, to;
        g_match_info_fetch_pos(match, 0, &from, &to);
        g_string_erase(complaint, from, to - from);
    }
    return g_strdup_printf("line %u: %s", MAX(*line, 1), complaint->str);
}

static void fail(struct solver_reader *reader, enum run_status status, char *detail)
{
    reader->broken = true;
    reader->answer->status = status;
    reader->answer->detail = detail;
}

static void reject(struct solver_reader *reader, struct smt_exchange exchange, const char *reply)
{
    reader->answer->rejected_line = exchange.line;
    fail(reader, RUN_ERROR, describe(reader, reply, &reader->answer->rejected_line));
}

/* Some solvers list names of their own making, in place of the script's. */
static bool is_strange_core(const struct solver_reader *reader, const char *reply)
{
    enum smt_command_kind kind = reader->writer.step.query->kind;
    if ((kind != SMT_GET_UNSAT_CORE && kind != SMT_GET_UNSAT_ASSUMPTIONS) ||
        smt_reply_is_failure(reply))
        return false;
    g_autofree char *text = g_strdup(reply);
    struct smt_lexer lexer = smt_lexer_at(text, (uint32_t)strlen(text), 0, 1);
    int depth = 0;
    for (struct smt_token token; (token = smt_lexer_next(&lexer)).kind < SMT_END;) {
        depth += (token.kind == SMT_OPEN) - (token.kind == SMT_CLOSE);
        if (depth == 1 && token.kind == SMT_SYMBOL &&
            !smt_symbols_find(&reader->writer.state->script->walker.symbols, text, token))
            return true;
    }
    return false;
}

static void take_query_reply(struct solver_reader *reader, uint32_t line, const char *reply)
{
    if (is_strange_core(reader, reply))
        reply = "(error \"the solver's core has a name that the script lacks\")";
    GString *text = g_string_new(NULL);
    enum smt_command_kind kind = reader->writer.step.query->kind;
    bool may_be_empty = kind == SMT_OWN_COMMAND ||
                        (kind == SMT_GET_MODEL && *reader->writer.state->format.model == '{');
    if (!reader->writer.step.is_vsels_query && (is_error(reply) || (!*reply && !may_be_empty))) {
        g_autofree char *message =
            describe(reader, *reply ? reply : "the solver gave no reply", &line);
        smt_append_error(text, message);
    } else {
        g_string_append(text, reply);
    }
    reader->answer->reply = g_strchomp(g_string_free(text, FALSE));
    reader->answer->reply_failed = smt_reply_is_failure(reader->answer->reply);
}

static void take_verdict(struct solver_reader *reader, struct smt_exchange exchange,
                         const char *reply)
{
    static const enum run_status replies[] = {RUN_SAT, RUN_UNSAT, RUN_UNKNOWN};
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        if (g_str_equal(reply, run_status_name(replies[i]))) {
            reader->answer->status = replies[i];
            return;
        }
    }
    if (is_error(reply) || g_str_has_prefix(reply, "unsupported")) {
        reject(reader, exchange, reply);
        return;
    }
    g_autoptr(GString) start = first_complaint(reply);
    fail(reader, RUN_CRASH, g_strdup_printf("replied \"%.80s\" to the check", start->str));
}

static void take_reply(struct solver_reader *reader, const char *reply)
{
    GArray *exchanges = reader->writer.exchanges;
    if (reader->heard == exchanges->len) { /* a marker that was never asked for */
        fail(reader, RUN_CRASH, g_strdup("replied out of turn"));
        return;
    }
    struct smt_exchange exchange = g_array_index(exchanges, struct smt_exchange, reader->heard++);
    if (exchange.kind == SMT_EXCHANGE_CHECK)
        take_verdict(reader, exchange, reply);
    else if (exchange.kind == SMT_EXCHANGE_QUERY)
        take_query_reply(reader, exchange.line, reply);
    else if (exchange.kind == SMT_EXCHANGE_OPTION)
        *(*reply ? &exchange.stance->refused : &exchange.stance->accepted) = true;
    else if (*reply && exchange.kind != SMT_EXCHANGE_OPTIONAL &&
             !(exchange.kind == SMT_EXCHANGE_LOGIC && g_str_equal(reply, "unsupported")))
        reject(reader, exchange, reply);
    reader->answer->served = !reader->broken && solver_reader_is_over(reader);
}

/* Solvers echo a string with or without its quotes. */
static bool is_marker(const struct solver_reader *reader, const char *line, size_t length)
{
    size_t expected = strlen(reader->writer.marker);
    bool quoted = length == expected + 2 && line[0] == '"' && line[length - 1] == '"';
    return (quoted || length == expected) &&
           memcmp(line + quoted, reader->writer.marker, expected) == 0;
}

/* The reply so far as a text. A zero byte must not hide what follows it. */
static const char *incoming_text(struct solver_reader *reader)
{
    GString *incoming = reader->incoming;
    for (char *zero = incoming->str; (zero += strlen(zero)) < incoming->str + incoming->len;)
        *zero = '?';
    return g_strstrip(incoming->str);
}

void solver_reader_hear(struct solver_reader *reader, const char *bytes, size_t length)
{
    GString *incoming = reader->incoming;
    while (length && !solver_reader_is_over(reader)) {
        const char *newline = memchr(bytes, '\n', length);
        size_t taken = newline ? (size_t)(newline - bytes) + 1 : length;
        g_string_append_len(incoming, bytes, (gssize)taken);
        bytes += taken;
        length -= taken;
        if (!newline)
            break;
        size_t start = reader->line_start;
        if (is_marker(reader, incoming->str + start, incoming->len - start - 1)) {
            g_string_truncate(incoming, start);
            take_reply(reader, incoming_text(reader));
            g_string_truncate(incoming, 0);
        } else if (pattern_matches(&reader->writer.solver->warning, incoming->str + start)) {
            g_string_truncate(incoming, start);
        }
        reader->line_start = incoming->len;
    }
    /* Output after the step's last marker belongs to no command. */
    reader->broken |= length > 0;
}

void solver_reader_hang_up(struct solver_reader *reader, enum run_status status, const char *detail,
                           const char *diagnostics)
{
    bool over = solver_reader_is_over(reader);
    reader->broken = true;
    if (over)
        return;

    /* Some solvers exit at the first error, and some of those report it on standard error. */
    const GRegex *regex = reader->writer.solver->error_regex;
    const char *complaint = incoming_text(reader);
    g_autofree char *wrapped = g_strconcat("(error \"", diagnostics, NULL);
    if (!is_error(complaint))
        complaint = regex && g_regex_match(regex, diagnostics, 0, NULL) ? wrapped : NULL;
    GArray *exchanges = reader->writer.exchanges;
    if (!complaint || status != RUN_CRASH || reader->heard == exchanges->len) {
        g_autoptr(GString) said = first_complaint(diagnostics);
        fail(reader, status, g_strconcat(detail, said->len ? ": " : "", said->str, NULL));
        return;
    }
    struct smt_exchange exchange = g_array_index(exchanges, struct smt_exchange, reader->heard);
    if (exchange.kind == SMT_EXCHANGE_QUERY) {
        take_query_reply(reader, exchange.line, complaint);
        reader->answer->served = true;
        return;
    }
    if (exchange.kind == SMT_EXCHANGE_OPTION)
        exchange.stance->refused = reader->answer->quit_on_option = true;
    reject(reader, exchange, complaint);
}

bool solver_reader_is_over(const struct solver_reader *reader)
{
    return reader->broken || (solver_writer_is_finished(&reader->writer) &&
                              reader->heard == reader->writer.exchanges->len);
}
