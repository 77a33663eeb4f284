#include "smt/format.h"

#include "smt/literal.h"
#include "smt/tokens.h"

enum { MAX_FORMATTED_BYTES = 16 * 1024 * 1024 };

struct formatting {
    struct smt_tokens reply, query;
    GString *out, *pins;
    bool loose; /* some value has no pin */
};

/* Values that name a solver's own elements or functions mean nothing to a fresh solver. */
static void pin(struct formatting *f, const char *term, size_t term_length, size_t value_at)
{
    const char *value = f->out->str + value_at;
    if (!strstr(value, "as-array") && !strstr(value, "lambda") && !strstr(value, "root-obj") &&
        (*value == '"' || !strpbrk(value, "!@")))
        g_string_append_printf(f->pins, "(assert (= %.*s %s))", (int)term_length, term, value);
    else
        f->loose = true;
}

/* Terms come back as the caller wrote them: solvers respell them, or expand their definitions. */
static bool format_values(struct formatting *f)
{
    const struct smt_tokens *reply = &f->reply, *query = &f->query;
    size_t term = 3; /* after "(", "get-value" and "(" */
    if (query->count < term || !smt_tokens_is_list(query, term - 1) ||
        smt_tokens_items(query, term - 1) != smt_tokens_items(reply, 0))
        return false;
    for (size_t pair = 1; pair < reply->count - 1; pair = smt_tokens_after(reply, pair))
        if (!smt_tokens_is_list(reply, pair) || smt_tokens_items(reply, pair) != 2)
            return false;

    g_string_append_c(f->out, '(');
    for (size_t pair = 1; pair < reply->count - 1; pair = smt_tokens_after(reply, pair)) {
        g_string_append(f->out, pair == 1 ? "(" : "\n (");
        size_t term_at = f->out->len;
        smt_tokens_print(query, term, NULL, f->out);
        g_string_append_c(f->out, ' ');
        size_t value_at = f->out->len;
        smt_tokens_print(reply, smt_tokens_after(reply, pair + 1), smt_literal_print, f->out);
        pin(f, f->out->str + term_at, value_at - 1 - term_at, value_at);
        g_string_append_c(f->out, ')');
        term = smt_tokens_after(query, term);
    }
    g_string_append_c(f->out, ')');
    return true;
}

static void format_definition(struct formatting *f, size_t at)
{
    const struct smt_tokens *reply = &f->reply;
    if (!smt_tokens_is(reply, at + 1, "define-fun") || smt_tokens_items(reply, at) != 5 ||
        !smt_tokens_is_list(reply, at + 3) || smt_tokens_items(reply, at + 3) != 0) {
        smt_tokens_print(reply, at, smt_literal_print, f->out);
        f->loose = true;
        return;
    }
    size_t sort = smt_tokens_after(reply, at + 3), value = smt_tokens_after(reply, sort);
    g_string_append(f->out, "(define-fun ");
    size_t name_at = f->out->len;
    smt_tokens_print(reply, at + 2, NULL, f->out);
    size_t name_length = f->out->len - name_at;
    g_string_append(f->out, " () ");
    smt_tokens_print(reply, sort, NULL, f->out);
    g_string_append_c(f->out, ' ');
    size_t value_at = f->out->len;
    smt_tokens_print(
        reply, value,
        smt_tokens_is(reply, sort, "Real") ? smt_literal_print_real : smt_literal_print, f->out);
    if (!memchr(f->out->str + name_at, '!', name_length))
        pin(f, f->out->str + name_at, name_length, value_at);
    g_string_append_c(f->out, ')');
}

static bool format_model(struct formatting *f)
{
    const struct smt_tokens *reply = &f->reply;
    size_t first = smt_tokens_is(reply, 1, "model") ? 2 : 1;
    for (size_t at = first; at < reply->count - 1; at = smt_tokens_after(reply, at))
        if (!smt_tokens_is_list(reply, at))
            return false;
    g_string_append(f->out, "(\n");
    for (size_t at = first; at < reply->count - 1; at = smt_tokens_after(reply, at)) {
        g_string_append(f->out, "  ");
        format_definition(f, at);
        g_string_append_c(f->out, '\n');
    }
    g_string_append_c(f->out, ')');
    return true;
}

static GHashTable *symbols_in(const struct smt_command *command)
{
    GHashTable *symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct smt_lexer lexer = smt_command_lexer(command);
    while (lexer.at < command->length) {
        struct smt_token token = smt_lexer_next(&lexer);
        if (token.kind == SMT_SYMBOL)
            g_hash_table_add(symbols, g_strndup(lexer.text + token.start, token.length));
    }
    return symbols;
}

/* Some solvers reply to get-unsat-assumptions with the whole core; `assumed` weeds that out. */
static bool format_list(struct formatting *f, GHashTable *assumed)
{
    const struct smt_tokens *reply = &f->reply;
    const char *separator = "";
    g_string_append_c(f->out, '(');
    for (size_t at = 1; at < reply->count - 1; at = smt_tokens_after(reply, at)) {
        struct smt_token token = reply->items[at].token;
        g_autofree char *name = g_strndup(reply->text + token.start, token.length);
        if (assumed && token.kind == SMT_SYMBOL && !g_hash_table_contains(assumed, name))
            continue;
        g_string_append(f->out, separator);
        smt_tokens_print(reply, at, NULL, f->out);
        separator = " ";
    }
    g_string_append_c(f->out, ')');
    return true;
}

static bool format(struct formatting *f, const struct smt_command *check,
                   const struct smt_command *query)
{
    switch (query->kind) {
    case SMT_GET_VALUE:
        return smt_tokens_read(&f->query, query->text) && format_values(f);
    case SMT_GET_MODEL:
        return format_model(f);
    case SMT_GET_UNSAT_ASSUMPTIONS: {
        g_autoptr(GHashTable) assumed = check ? symbols_in(check) : NULL;
        return format_list(f, assumed);
    }
    case SMT_GET_ASSIGNMENT:
        f->loose = true;
        return format_list(f, NULL);
    case SMT_GET_UNSAT_CORE:
        return format_list(f, NULL);
    default:
        return false;
    }
}

bool smt_format_reply(const struct smt_command *check, const struct smt_command *query,
                      const char *reply, GString *out, GString *pins)
{
    struct formatting f = {.out = out, .pins = pins};
    if (strlen(reply) > MAX_FORMATTED_BYTES || !smt_tokens_read(&f.reply, reply) ||
        smt_tokens_is(&f.reply, 1, "error") || !format(&f, check, query)) {
        g_string_append(out, reply);
        f.loose = true;
    }
    if (*reply)
        g_string_append_c(out, '\n');
    smt_tokens_done(&f.reply);
    smt_tokens_done(&f.query);
    return !f.loose;
}
