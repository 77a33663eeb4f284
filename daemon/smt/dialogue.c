#include "smt/dialogue.h"

enum { MAX_MESSAGE = 400 };

struct smt_dialogue *smt_dialogue_new(const struct smt_task *task, const struct profile *profile,
                                      struct smt_concessions concessions)
{
    struct smt_dialogue *dialogue = g_new0(struct smt_dialogue, 1);
    smt_feeder_init(&dialogue->feeder, task, profile, concessions);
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
                        struct smt_answer *answer)
{
    smt_feeder_begin(&dialogue->feeder, step);
    dialogue->answer = answer;
    dialogue->heard = 0;
}

static const struct smt_command *command_at(const struct smt_dialogue *dialogue, size_t index)
{
    return smt_script_command(dialogue->feeder.task->script, index);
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

/* "line N: complaint", with the line in the script instead of the one that the solver read. */
static char *describe(const struct smt_dialogue *dialogue, size_t command, const char *reply,
                      uint32_t *line_out)
{
    const struct profile *profile = dialogue->feeder.profile;
    g_autoptr(GString) complaint = first_complaint(reply);
    g_autoptr(GMatchInfo) match = NULL;
    uint32_t line = command_at(dialogue, command)->line;
    if (profile->error_regex && g_regex_match(profile->error_regex, complaint->str, 0, &match)) {
        g_autofree char *digits = g_match_info_fetch(match, 1);
        uint64_t written = g_ascii_strtoull(digits, NULL, 10);
        uint32_t mapped = smt_feeder_script_line(
            &dialogue->feeder, MAX(written, profile->first_line) - profile->first_line);
        line = MAX(line, mapped);
        int from, to;
        g_match_info_fetch_pos(match, 0, &from, &to);
        g_string_erase(complaint, from, to - from);
    }
    *line_out = line;
    return g_strdup_printf("line %u: %s", line, complaint->str);
}

static void fail(struct smt_dialogue *dialogue, enum run_status status, char *detail)
{
    dialogue->broken = true;
    dialogue->answer->status = status;
    dialogue->answer->detail = detail;
}

static void reject(struct smt_dialogue *dialogue, struct smt_exchange exchange, const char *reply)
{
    struct smt_answer *answer = dialogue->answer;
    fail(dialogue, RUN_ERROR, describe(dialogue, exchange.command, reply, &answer->rejected_line));
    if (exchange.kind == SMT_EXCHANGE_OPTION) {
        answer->refused_option =
            smt_task_option(dialogue->feeder.task, command_at(dialogue, exchange.command));
    } else {
        answer->blame_logic = dialogue->feeder.logic_inferred;
    }
    answer->state_rejected = exchange.kind != SMT_EXCHANGE_CHECK &&
                             exchange.command >= dialogue->feeder.step->replay_from;
}

static bool must_succeed(const struct smt_dialogue *dialogue, size_t command)
{
    int follows = smt_commands[command_at(dialogue, command)->kind].follows;
    return follows && follows == (int)run_status_verdict(dialogue->answer->status) &&
           command > dialogue->feeder.step->check;
}

static void take_query_reply(struct smt_dialogue *dialogue, size_t command, const char *reply)
{
    const struct smt_command *asked = command_at(dialogue, command);
    if (!*reply && (asked->effect == SMT_STATE || asked->kind != SMT_OWN_COMMAND))
        return;
    GString *text = g_string_new(NULL);
    if (is_error(reply)) {
        g_autofree char *message = describe(dialogue, command, reply, &(uint32_t){0});
        smt_append_error(text, message);
    } else {
        g_string_append(text, reply);
        if (asked->kind == SMT_GET_UNSAT_ASSUMPTIONS)
            smt_keep_assumptions(dialogue->feeder.task, dialogue->feeder.step, text);
    }
    struct smt_reply kept = {command, g_string_free(text, FALSE)};
    g_array_append_val(dialogue->answer->replies, kept);
}

/* Whether any follow-up that the verdict allows has no good reply yet. */
static bool is_lacking(const struct smt_dialogue *dialogue)
{
    const struct smt_step *step = dialogue->feeder.step;
    size_t owed = 0;
    for (size_t i = step->check + 1; i < step->end; i++)
        owed += must_succeed(dialogue, i);
    GArray *replies = dialogue->answer->replies;
    for (size_t i = 0; i < replies->len; i++) {
        const struct smt_reply *reply = &g_array_index(replies, struct smt_reply, i);
        owed -= must_succeed(dialogue, reply->command) && !is_error(reply->text) &&
                !g_str_equal(reply->text, "unsupported");
    }
    return owed > 0;
}

static void take_verdict(struct smt_dialogue *dialogue, struct smt_exchange exchange,
                         const char *reply)
{
    static const enum run_status replies[] = {RUN_SAT, RUN_UNSAT, RUN_UNKNOWN};
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        if (g_str_equal(reply, run_status_name(replies[i]))) {
            dialogue->answer->status = replies[i];
            dialogue->answer->lacking = is_lacking(dialogue);
            return;
        }
    }
    if (is_error(reply) || g_str_equal(reply, "unsupported")) {
        reject(dialogue, exchange, reply);
        return;
    }
    g_autoptr(GString) start = first_complaint(reply);
    fail(dialogue, RUN_CRASH, g_strdup_printf("replied \"%.80s\" to the check", start->str));
}

static void take_reply(struct smt_dialogue *dialogue, const char *reply)
{
    GArray *exchanges = dialogue->feeder.exchanges;
    bool answered = dialogue->answer->status != RUN_CENSORED;
    if (dialogue->heard == exchanges->len) { /* a marker that was never asked for */
        if (!answered)
            fail(dialogue, RUN_CRASH, g_strdup("replied out of turn"));
        dialogue->broken = true;
        return;
    }
    struct smt_exchange exchange = g_array_index(exchanges, struct smt_exchange, dialogue->heard++);
    if (exchange.kind == SMT_EXCHANGE_CHECK)
        take_verdict(dialogue, exchange, reply);
    else if (exchange.kind == SMT_EXCHANGE_QUERY)
        take_query_reply(dialogue, exchange.command, reply);
    else if (exchange.kind == SMT_EXCHANGE_OPTION && dialogue->feeder.profile->accepts_any_option)
        reject(dialogue, exchange, "unsupported");
    else if (*reply && !answered && exchange.kind != SMT_EXCHANGE_OPTIONAL &&
             !(exchange.kind == SMT_EXCHANGE_LOGIC && g_str_equal(reply, "unsupported")))
        reject(dialogue, exchange, reply);

    if (smt_dialogue_is_over(dialogue))
        dialogue->answer->lacking = is_lacking(dialogue);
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
    if (!is_error(complaint))
        complaint = regex && g_regex_match(regex, diagnostics, 0, NULL) ? diagnostics : NULL;
    GArray *exchanges = dialogue->feeder.exchanges;
    const struct smt_exchange *exchange =
        complaint && status == RUN_CRASH && dialogue->heard < exchanges->len
            ? &g_array_index(exchanges, struct smt_exchange, dialogue->heard)
            : NULL;

    if (dialogue->answer->status != RUN_CENSORED) {
        if (exchange && exchange->kind == SMT_EXCHANGE_QUERY && is_error(complaint))
            take_query_reply(dialogue, exchange->command, complaint);
        dialogue->answer->lacking = is_lacking(dialogue);
    } else if (exchange) {
        reject(dialogue, *exchange, complaint);
    } else {
        g_autoptr(GString) said = first_complaint(diagnostics);
        fail(dialogue, status, g_strconcat(detail, said->len ? ": " : "", said->str, NULL));
    }
}

bool smt_dialogue_is_over(const struct smt_dialogue *dialogue)
{
    return dialogue->broken || (smt_feeder_is_finished(&dialogue->feeder) &&
                                dialogue->heard == dialogue->feeder.exchanges->len);
}
