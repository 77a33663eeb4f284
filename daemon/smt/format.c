#include "smt/format.h"

#include "smt/literal.h"
#include "smt/values.h"

struct formatting {
    const struct smt_state *state;
    const struct reply_format *format;
    bool native; /* the reply is from the solver that the caller takes vsel for */
    struct smt_tokens reply, query;
    GPtrArray *items; /* of the list that is being made, as texts */
    GString *model_constraints;
    bool loose;   /* some value has no model constraint */
    bool as_said; /* no template gives the layout that this reply has from its own solver */
};

static char *text_of(const struct smt_tokens *tokens, size_t at)
{
    GString *text = g_string_new(NULL);
    smt_tokens_print(tokens, at, NULL, NULL, text);
    return g_string_free(text, FALSE);
}

static char *spelled(const struct formatting *f, size_t at, bool real)
{
    GString *text = g_string_new(NULL);
    smt_literal_print(&f->reply, at, real, f->format, text);
    return g_string_free(text, FALSE);
}

/* Values that name a solver's own elements or functions mean nothing to a fresh solver. */
static void constrain(struct formatting *f, const char *term, const char *value)
{
    if (!strstr(value, "as-array") && !strstr(value, "lambda") && !strstr(value, "root-obj") &&
        (*value == '"' || !strpbrk(value, "!@")))
        g_string_append_printf(f->model_constraints, "(assert (= %s %s))", term, value);
    else
        f->loose = true;
}

/* Terms come back as the caller wrote them: solvers respell them, or expand their definitions. */
static bool list_values(struct formatting *f)
{
    const struct smt_tokens *reply = &f->reply, *query = &f->query;
    size_t term = 3; /* after "(", "get-value" and "(" */
    if (query->count < term || !smt_tokens_is_list(query, term - 1) ||
        smt_tokens_items(query, term - 1) != smt_tokens_items(reply, 0))
        return false;
    for (size_t pair = 1; pair < reply->count - 1; pair = smt_tokens_after(reply, pair))
        if (!smt_tokens_is_list(reply, pair) || smt_tokens_items(reply, pair) != 2)
            return false;

    for (size_t pair = 1; pair < reply->count - 1; pair = smt_tokens_after(reply, pair)) {
        g_autofree char *written = text_of(query, term);
        g_autofree char *value = spelled(f, smt_tokens_after(reply, pair + 1), false);
        constrain(f, written, value);
        g_ptr_array_add(f->items, g_strconcat("(", written, " ", value, ")", NULL));
        term = smt_tokens_after(query, term);
    }
    return true;
}

/* A solver that names floats spells their sorts as the script does. */
static const char *sort_as_written(const struct formatting *f, const char *sort)
{
    const struct smt_feature_counts *counts = &f->state->script->walker.counts;
    bool is_short = g_str_equal(f->format->floats, "named") && counts->float_width.count == 0;
    return is_short ? smt_literal_short_sort(sort) : sort;
}

static void list_definition(struct formatting *f, size_t at)
{
    const struct smt_tokens *reply = &f->reply;
    size_t sort_at = smt_tokens_after(reply, at + 3);
    g_autofree char *name = text_of(reply, at + 2);
    g_autofree char *parameters = spelled(f, at + 3, false);
    g_autofree char *sort = spelled(f, sort_at, false);
    g_autofree char *value =
        spelled(f, smt_tokens_after(reply, sort_at), g_str_equal(sort, "Real"));
    bool is_function = smt_tokens_items(reply, at + 3) > 0;
    if (smt_values_repeats_script(f->state, reply, at)) {
        if (!f->native) /* only some solvers list these */
            return;
    } else if (is_function || !smt_values_is_declared(f->state, reply, at)) {
        f->loose = true;
    } else {
        constrain(f, name, value);
    }
    const char *template = is_function && !strstr(f->format->definition, "{2}")
                               ? standard_reply_format.definition
                               : f->format->definition;
    GString *text = g_string_new(NULL);
    smt_template_fill(template,
                      (const char *const[]){name, parameters, sort_as_written(f, sort), value}, 4,
                      text);
    g_ptr_array_add(f->items, g_string_free(text, FALSE));
}

static bool list_model(struct formatting *f)
{
    const struct smt_tokens *reply = &f->reply;
    size_t first = smt_tokens_is(reply, 1, "model") ? 2 : 1;
    for (size_t at = first; at < reply->count - 1; at = smt_tokens_after(reply, at))
        if (!smt_tokens_is_list(reply, at))
            return false;
    for (size_t at = first; at < reply->count - 1; at = smt_tokens_after(reply, at)) {
        if (smt_values_is_definition(reply, at)) {
            list_definition(f, at);
        } else {
            g_ptr_array_add(f->items, spelled(f, at, false));
            f->loose = f->as_said = true;
        }
    }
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
static void list_items(struct formatting *f, GHashTable *assumed)
{
    const struct smt_tokens *reply = &f->reply;
    for (size_t at = 1; at < reply->count - 1; at = smt_tokens_after(reply, at)) {
        struct smt_token token = reply->items[at].token;
        g_autofree char *name = g_strndup(reply->text + token.start, token.length);
        if (!assumed || token.kind != SMT_SYMBOL || g_hash_table_contains(assumed, name))
            g_ptr_array_add(f->items, text_of(reply, at));
    }
}

/* Fills in the items, and returns the template of their list; or else NULL. */
static const char *list_reply(struct formatting *f, const struct smt_command *check)
{
    const struct smt_command *query = f->state->command;
    switch (query->kind) {
    case SMT_GET_VALUE:
        if (!smt_tokens_read(&f->query, query->text) || !list_values(f))
            return NULL;
        return f->items->len == 1 ? f->format->one_value : f->format->values;
    case SMT_GET_MODEL:
        return list_model(f) ? f->format->model : NULL;
    case SMT_GET_UNSAT_ASSUMPTIONS: {
        g_autoptr(GHashTable) assumed = check ? symbols_in(check) : NULL;
        list_items(f, assumed);
        return f->format->assumptions;
    }
    case SMT_GET_ASSIGNMENT:
        f->loose = true;
        list_items(f, NULL);
        return f->format->assignment;
    case SMT_GET_UNSAT_CORE:
        f->as_said = true; /* its spacing can depend on unnamed assertions in the core */
        list_items(f, NULL);
        return f->format->core;
    default:
        return NULL;
    }
}

/* An empty list has no space after its opening. */
static void append_list(const char *template, const GPtrArray *items, GString *out)
{
    const size_t mark = strlen("{1}");
    const char *first = strstr(template, "{1}");
    const char *second = first ? strstr(first, "{2}") : NULL;
    if (!second) {
        smt_template_fill(template, (const char *const *)items->pdata, items->len, out);
        return;
    }
    g_autofree char *opening = g_strndup(template, (size_t)(first - template));
    g_string_append(out, items->len ? opening : g_strchomp(opening));
    for (size_t i = 0; i < items->len; i++) {
        if (i)
            g_string_append_len(out, first + mark, second - (first + mark));
        g_string_append(out, items->pdata[i]);
    }
    g_string_append(out, second + mark);
}

bool smt_format_reply(const struct smt_state *state, const struct smt_command *check,
                      const struct solver *source, const char *reply, GString *out,
                      GString *model_constraints)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    struct formatting f = {state, &state->format, source && source == state->emulated_solver,
                           .items = items, .model_constraints = model_constraints};
    const char *template = smt_tokens_read(&f.reply, reply) && !smt_tokens_is(&f.reply, 1, "error")
                               ? list_reply(&f, check)
                               : NULL;
    f.loose |= !template;
    /* What a solver says in its own way is best left to it, comments and all. */
    if (template && !(f.native && f.as_said))
        append_list(template, items, out);
    else
        g_string_append(out, reply);
    if (*reply || state->command->kind == SMT_GET_MODEL)
        g_string_append_c(out, '\n');
    smt_tokens_done(&f.reply);
    smt_tokens_done(&f.query);
    return !f.loose;
}
