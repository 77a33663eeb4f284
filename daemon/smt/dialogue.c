#include "smt/dialogue.h"

#include "smt/info.h"

enum { MAX_MESSAGE = 400 };

struct smt_dialogue *smt_dialogue_new(const struct smt_state *state, const struct profile *profile)
{
    struct smt_dialogue *dialogue = g_new0(struct smt_dialogue, 1);
    smt_feeder_init(&dialogue->feeder, state, profile);
    dialogue->incoming = g_string_new(NULL);
    return dialogue;
}

void smt_dialogue_free(struct smt_dialogue *dialogue)
{
    if (!dialogue)
        return;
    smt_feeder_done(&dialogue->feeder);
    g_string_free(dialogue->incoming, TRUE);
    g_free(dialogue);
}

void smt_dialogue_begin(struct smt_dialogue *dialogue, const struct smt_step *step,
                        const char *logic, struct answer *answer)
{
    smt_feeder_begin(&dialogue->feeder, step, logic);
    dialogue->answer = answer;
    dialogue->heard = 0;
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
static char *describe(const struct smt_dialogue *dialogue, const char *reply, uint32_t *line)
{
    const struct profile *profile = dialogue->feeder.profile;
    g_autoptr(GString) complaint = first_complaint(reply);
    g_autoptr(GMatchInfo) match = NULL;
    if (profile->error_regex && g_regex_match(profile->error_regex, complaint->str, 0, &match)) {
        g_autofree char *digits = g_match_info_fetch(match, 1);
        uint64_t written = g_ascii_strtoull(digits, NULL, 10);
        unsigned first = profile_notes(profile, lines_from_zero) ? 0 : profile->first_line;
        uint32_t mapped = smt_feeder_script_line(&dialogue->feeder, MAX(written, first) - first);
        *line = MAX(*line, mapped);
        int from, to;
        g_match_info_fetch_pos(match, 0, &from, &to);
        g_string_erase(complaint, from, to - from);
    }
    return g_strdup_printf("line %u: %s", MAX(*line, 1), complaint->str);
}

static void fail(struct smt_dialogue *dialogue, enum run_status status, char *detail)
{
    dialogue->broken = true;
    dialogue->answer->status = status;
    dialogue->answer->detail = detail;
}

static void reject(struct smt_dialogue *dialogue, struct smt_exchange exchange, const char *reply)
{
    dialogue->answer->rejected_line = exchange.line;
    fail(dialogue, RUN_ERROR, describe(dialogue, reply, &dialogue->answer->rejected_line));
}

/* Some solvers list names of their own making, in place of the script's. */
static bool is_strange_core(const struct smt_dialogue *dialogue, const char *reply)
{
    enum smt_command_kind kind = dialogue->feeder.step.query->kind;
    if ((kind != SMT_GET_UNSAT_CORE && kind != SMT_GET_UNSAT_ASSUMPTIONS) ||
        smt_reply_is_failure(reply))
        return false;
    g_autofree char *text = g_strdup(reply);
    struct smt_lexer lexer = smt_lexer_at(text, (uint32_t)strlen(text), 0, 1);
    int depth = 0;
    for (struct smt_token token; (token = smt_lexer_next(&lexer)).kind < SMT_END;) {
        depth += (token.kind == SMT_OPEN) - (token.kind == SMT_CLOSE);
        if (depth == 1 && token.kind == SMT_SYMBOL &&
            !smt_symbols_find(&dialogue->feeder.state->script->walker.symbols, text, token))
            return true;
    }
    return false;
}

static void take_query_reply(struct smt_dialogue *dialogue, uint32_t line, const char *reply)
{
    if (is_strange_core(dialogue, reply))
        reply = "(error \"the solver's core has a name that the script lacks\")";
    GString *text = g_string_new(NULL);
    enum smt_command_kind kind = dialogue->feeder.step.query->kind;
    bool may_be_empty = kind == SMT_OWN_COMMAND ||
                        (kind == SMT_GET_MODEL && *dialogue->feeder.state->format.model == '{');
    if (is_error(reply) || (!*reply && !may_be_empty)) {
        g_autofree char *message =
            describe(dialogue, *reply ? reply : "the solver gave no reply", &line);
        smt_append_error(text, message);
    } else {
        g_string_append(text, reply);
    }
    dialogue->answer->reply = g_strchomp(g_string_free(text, FALSE));
}

static void take_verdict(struct smt_dialogue *dialogue, struct smt_exchange exchange,
                         const char *reply)
{
    static const enum run_status replies[] = {RUN_SAT, RUN_UNSAT, RUN_UNKNOWN};
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        if (g_str_equal(reply, run_status_name(replies[i]))) {
            dialogue->answer->status = replies[i];
            return;
        }
    }
    if (is_error(reply) || g_str_has_prefix(reply, "unsupported")) {
        reject(dialogue, exchange, reply);
        return;
    }
    g_autoptr(GString) start = first_complaint(reply);
    fail(dialogue, RUN_CRASH, g_strdup_printf("replied \"%.80s\" to the check", start->str));
}

static void take_reply(struct smt_dialogue *dialogue, const char *reply)
{
    GArray *exchanges = dialogue->feeder.exchanges;
    if (dialogue->heard == exchanges->len) { /* a marker that was never asked for */
        fail(dialogue, RUN_CRASH, g_strdup("replied out of turn"));
        return;
    }
    struct smt_exchange exchange = g_array_index(exchanges, struct smt_exchange, dialogue->heard++);
    if (exchange.kind == SMT_EXCHANGE_CHECK)
        take_verdict(dialogue, exchange, reply);
    else if (exchange.kind == SMT_EXCHANGE_QUERY)
        take_query_reply(dialogue, exchange.line, reply);
    else if (exchange.kind == SMT_EXCHANGE_OPTION)
        *(*reply ? &exchange.stance->refused : &exchange.stance->accepted) = true;
    else if (*reply && exchange.kind != SMT_EXCHANGE_OPTIONAL &&
             !(exchange.kind == SMT_EXCHANGE_LOGIC && g_str_equal(reply, "unsupported")))
        reject(dialogue, exchange, reply);
    dialogue->answer->served = !dialogue->broken && smt_dialogue_is_over(dialogue);
}

/* Solvers echo a string with or without its quotes. */
static bool is_marker(const struct smt_dialogue *dialogue, const char *line, size_t length)
{
    size_t expected = strlen(dialogue->feeder.marker);
    bool quoted = length == expected + 2 && line[0] == '"' && line[length - 1] == '"';
    return (quoted || length == expected) &&
           memcmp(line + quoted, dialogue->feeder.marker, expected) == 0;
}

/* The reply so far as a text. A zero byte must not hide what follows it. */
static const char *incoming_text(struct smt_dialogue *dialogue)
{
    GString *incoming = dialogue->incoming;
    for (char *zero = incoming->str; (zero += strlen(zero)) < incoming->str + incoming->len;)
        *zero = '?';
    return g_strstrip(incoming->str);
}

void smt_dialogue_hear(struct smt_dialogue *dialogue, const char *bytes, size_t length)
{
    GString *incoming = dialogue->incoming;
    while (length && !smt_dialogue_is_over(dialogue)) {
        const char *newline = memchr(bytes, '\n', length);
        size_t taken = newline ? (size_t)(newline - bytes) + 1 : length;
        g_string_append_len(incoming, bytes, (gssize)taken);
        bytes += taken;
        length -= taken;
        if (!newline)
            break;
        size_t start = dialogue->line_start;
        if (is_marker(dialogue, incoming->str + start, incoming->len - start - 1)) {
            g_string_truncate(incoming, start);
            take_reply(dialogue, incoming_text(dialogue));
            g_string_truncate(incoming, 0);
        } else if (pattern_matches(&dialogue->feeder.profile->warning, incoming->str + start)) {
            g_string_truncate(incoming, start);
        }
        dialogue->line_start = incoming->len;
    }
    /* Output after the step's last marker belongs to no command. */
    dialogue->broken |= length > 0;
}

void smt_dialogue_hang_up(struct smt_dialogue *dialogue, enum run_status status, const char *detail,
                          const char *diagnostics)
{
    bool over = smt_dialogue_is_over(dialogue);
    dialogue->broken = true;
    if (over)
        return;

    /* Some solvers exit at the first error, and some of those report it on standard error. */
    const GRegex *regex = dialogue->feeder.profile->error_regex;
    const char *complaint = incoming_text(dialogue);
    g_autofree char *wrapped = g_strconcat("(error \"", diagnostics, NULL);
    if (!is_error(complaint))
        complaint = regex && g_regex_match(regex, diagnostics, 0, NULL) ? wrapped : NULL;
    GArray *exchanges = dialogue->feeder.exchanges;
    if (!complaint || status != RUN_CRASH || dialogue->heard == exchanges->len) {
        g_autoptr(GString) said = first_complaint(diagnostics);
        fail(dialogue, status, g_strconcat(detail, said->len ? ": " : "", said->str, NULL));
        return;
    }
    struct smt_exchange exchange = g_array_index(exchanges, struct smt_exchange, dialogue->heard);
    if (exchange.kind == SMT_EXCHANGE_QUERY) {
        take_query_reply(dialogue, exchange.line, complaint);
        dialogue->answer->served = true;
        return;
    }
    if (exchange.kind == SMT_EXCHANGE_OPTION)
        exchange.stance->refused = dialogue->answer->quit_on_option = true;
    reject(dialogue, exchange, complaint);
}

bool smt_dialogue_is_over(const struct smt_dialogue *dialogue)
{
    return dialogue->broken || (smt_feeder_is_finished(&dialogue->feeder) &&
                                dialogue->heard == dialogue->feeder.exchanges->len);
}
