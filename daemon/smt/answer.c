#include "smt/answer.h"

static void clear_reply(void *reply)
{
    g_free(((struct smt_reply *)reply)->text);
}

void smt_answer_init(struct smt_answer *answer)
{
    *answer = (struct smt_answer){
        .status = RUN_CENSORED,
        .replies = g_array_new(FALSE, FALSE, sizeof(struct smt_reply)),
    };
    g_array_set_clear_func(answer->replies, clear_reply);
}

void smt_answer_done(struct smt_answer *answer)
{
    g_clear_pointer(&answer->detail, g_free);
    g_clear_pointer(&answer->replies, g_array_unref);
}

void smt_append_error(GString *out, const char *message)
{
    g_autoptr(GString) quoted = g_string_new(message);
    g_string_replace(quoted, "\"", "\"\"", 0);
    g_string_append_printf(out, "(error \"%s\")", quoted->str);
}

/* The reply to a command that no solver replied to. */
static void append_own_reply(const struct smt_task *task, const struct smt_command *command,
                             GString *out)
{
    if (command->kind == SMT_ECHO) {
        g_autofree char *text = smt_script_atom(task->script, command, 1);
        g_string_append(out, text);
    } else if (command->kind == SMT_GET_OPTION && command->effect == SMT_LOCAL) {
        g_string_append(out, g_hash_table_lookup(task->known_replies, command));
    } else if (command->effect == SMT_QUERY) {
        g_autofree char *message =
            g_strdup_printf("line %u: no solver answered this command", command->line);
        smt_append_error(out, message);
    } else if (command->acknowledged) {
        g_string_append(out, "success");
    } else {
        return;
    }
    g_string_append_c(out, '\n');
}

size_t smt_transcript(const struct smt_task *task, const struct smt_step *step,
                      const struct smt_answer *answer, GString *out)
{
    size_t verdict_at = 0;
    size_t next = 0;
    for (size_t i = step->first; i < step->end; i++) {
        const struct smt_reply *reply =
            answer && next < answer->replies->len
                ? &g_array_index(answer->replies, struct smt_reply, next)
                : NULL;
        if (i == step->check) {
            verdict_at = out->len;
            g_string_append(out, verdict_name(answer ? run_status_verdict(answer->status) : 0));
            g_string_append_c(out, '\n');
        } else if (reply && reply->command == i) {
            g_string_append(out, reply->text);
            if (*reply->text)
                g_string_append_c(out, '\n');
            next++;
        } else {
            append_own_reply(task, smt_script_command(task->script, i), out);
        }
    }
    return verdict_at;
}

static GHashTable *symbols_in(const struct smt_script *script, const struct smt_command *command)
{
    GHashTable *symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct smt_lexer lexer = smt_script_reread(script, command);
    while (lexer.at < command->end) {
        struct smt_token token = smt_lexer_next(&lexer);
        if (token.kind == SMT_SYMBOL)
            g_hash_table_add(symbols, g_strndup(lexer.text + token.start, token.length));
    }
    return symbols;
}

void smt_keep_assumptions(const struct smt_task *task, const struct smt_step *step, GString *list)
{
    g_autoptr(GHashTable) assumed =
        symbols_in(task->script, smt_script_command(task->script, step->check));
    g_autoptr(GString) kept = g_string_new(NULL);
    struct smt_lexer lexer = smt_lexer_at(list->str, (uint32_t)list->len, 0, 1);
    for (int depth = 0;;) {
        uint32_t from = lexer.at;
        struct smt_token token = smt_lexer_next(&lexer);
        if (token.kind == SMT_FAULT)
            return;
        if (token.kind == SMT_END)
            break;
        depth += (token.kind == SMT_OPEN) - (token.kind == SMT_CLOSE);
        g_autofree char *name = g_strndup(list->str + token.start, token.length);
        if (depth == 1 && token.kind == SMT_SYMBOL && !g_hash_table_contains(assumed, name))
            continue;
        while (kept->len == 1 && g_ascii_isspace(list->str[from]))
            from++;
        g_string_append_len(kept, list->str + from, lexer.at - from);
    }
    g_string_assign(list, kept->str);
}
