#include "smt/values.h"

struct judging {
    const struct smt_state *state;
    struct smt_tokens reply;
    bool rounds;        /* its solver gives a decimal only for what no fraction can say */
    bool minds_dialect; /* the caller takes vsel for another solver */
    GHashTable *bound;  /* the names of parameters and of let's variables */
    enum smt_fitness fitness;
};

static const struct smt_symbol *symbol_at(const struct smt_state *state,
                                          const struct smt_tokens *tokens, size_t at)
{
    const struct smt_symbols *symbols = &state->script->walker.symbols;
    uint32_t index = smt_symbols_find(symbols, tokens->text, tokens->items[at].token);
    return index ? &symbols->items[index] : NULL;
}

bool smt_values_is_definition(const struct smt_tokens *model, size_t at)
{
    return smt_tokens_is_list(model, at) && smt_tokens_is(model, at + 1, "define-fun") &&
           smt_tokens_items(model, at) == 5 && model->items[at + 2].token.kind == SMT_SYMBOL &&
           smt_tokens_is_list(model, at + 3);
}

bool smt_values_is_declared(const struct smt_state *state, const struct smt_tokens *model,
                            size_t at)
{
    const struct smt_symbol *symbol = symbol_at(state, model, at + 2);
    return symbol && symbol->has_value;
}

bool smt_values_repeats_script(const struct smt_state *state, const struct smt_tokens *model,
                               size_t at)
{
    const struct smt_symbol *symbol = symbol_at(state, model, at + 2);
    return symbol && !symbol->has_value && !symbol->word && symbol->binding != SMT_UNBOUND;
}

static void find(struct judging *judging, enum smt_fitness fitness)
{
    if (fitness != SMT_FOREIGN || judging->minds_dialect)
        judging->fitness = MAX(judging->fitness, fitness);
}

/* Whether it is a decimal, perhaps with a sign, other than a whole number such as 2.0. Rounding can
 * give 2.000000. */
static bool has_fraction(const char *text, struct smt_token token)
{
    const char *start = text + token.start, *end = start + token.length;
    const char *point = memchr(start, '.', token.length);
    return g_ascii_isdigit(start[*start == '-']) && point && !(point + 2 == end && point[1] == '0');
}

static char *name_at(const struct smt_tokens *tokens, size_t at)
{
    return g_strndup(tokens->text + tokens->items[at].token.start, tokens->items[at].token.length);
}

/* Of a list such as ((x Int) (y Int)). */
static void bind_names(struct judging *judging, size_t list)
{
    const struct smt_tokens *reply = &judging->reply;
    for (size_t at = list + 1; at + 1 < smt_tokens_after(reply, list);
         at = smt_tokens_after(reply, at))
        if (smt_tokens_is_list(reply, at))
            g_hash_table_add(judging->bound, name_at(reply, at + 1));
}

/* Whether another solver would use that symbol too. */
static bool is_common_name(const struct judging *judging, size_t at)
{
    const struct smt_tokens *reply = &judging->reply;
    const struct smt_symbol *symbol = symbol_at(judging->state, reply, at);
    if (symbol)
        return !smt_tokens_is(reply, at, "lambda") &&
               (smt_words[symbol->word].theory != SMT_ARRAYS ||
                g_str_equal(judging->state->format.arrays, "standard"));
    g_autofree char *name = name_at(reply, at);
    return g_hash_table_contains(judging->bound, name) ||
           (*name == '-' && g_ascii_isdigit(name[1])) ||
           (g_str_has_prefix(name, "bv") && smt_tokens_is(reply, at - 1, "_"));
}

/* The body of a function may well hold a quantifier. */
static void rate_term(struct judging *judging, size_t term, bool is_function)
{
    const struct smt_tokens *reply = &judging->reply;
    for (size_t at = term; at < smt_tokens_after(reply, term); at++) {
        struct smt_token token = reply->items[at].token;
        if (judging->rounds && has_fraction(reply->text, token))
            find(judging, SMT_ROUNDED);
        if (token.kind != SMT_SYMBOL)
            continue;
        if (smt_tokens_is(reply, at, "???"))
            find(judging, SMT_UNEVALUATED);
        bool binds = smt_tokens_is_list(reply, at - 1) && smt_tokens_is_list(reply, at + 1);
        if (binds && !is_function &&
            (smt_tokens_is(reply, at, "forall") || smt_tokens_is(reply, at, "exists") ||
             smt_tokens_is(reply, at, "witness")))
            find(judging, SMT_UNEVALUATED);
        if (judging->minds_dialect && binds && smt_tokens_is(reply, at, "let"))
            bind_names(judging, at + 1);
        if (judging->minds_dialect && !is_common_name(judging, at))
            find(judging, SMT_FOREIGN);
    }
}

static void rate_definition(struct judging *judging, size_t at)
{
    const struct smt_tokens *reply = &judging->reply;
    if (smt_values_repeats_script(judging->state, reply, at))
        return;
    bool is_function = smt_tokens_items(reply, at + 3) > 0;
    if (judging->minds_dialect) {
        bind_names(judging, at + 3);
        /* No model constraint can fix a function. So where any question may follow, even one that
         * only the caller's solver understands, that solver must be the one to show the
         * function. */
        bool takes_functions =
            judging->state->whole && strstr(judging->state->format.definition, "{2}");
        if (!smt_values_is_declared(judging->state, reply, at) || (is_function && !takes_functions))
            find(judging, SMT_FOREIGN);
    }
    rate_term(judging, smt_tokens_after(reply, smt_tokens_after(reply, at + 3)), is_function);
}

static void rate_entries(struct judging *judging, bool is_model)
{
    const struct smt_tokens *reply = &judging->reply;
    size_t first = is_model && smt_tokens_is(reply, 1, "model") ? 2 : 1;
    for (size_t at = first; at < reply->count - 1; at = smt_tokens_after(reply, at)) {
        if (is_model && smt_values_is_definition(reply, at)) {
            rate_definition(judging, at);
        } else if (!is_model && smt_tokens_is_list(reply, at) && smt_tokens_items(reply, at) == 2) {
            rate_term(judging, smt_tokens_after(reply, at + 1), false);
        } else {
            find(judging, SMT_FOREIGN);
            rate_term(judging, at, true);
        }
    }
}

/* For a reply that is not one list, or is too long to take apart. */
static void rate_text(struct judging *judging, const char *reply)
{
    g_autofree char *text = judging->rounds ? g_strdup(reply) : g_strdup("");
    struct smt_lexer lexer = smt_lexer_at(text, (uint32_t)strlen(text), 0, 1);
    for (struct smt_token token; (token = smt_lexer_next(&lexer)).kind < SMT_END;)
        if (has_fraction(text, token))
            find(judging, SMT_ROUNDED);
}

/* Such a solver may give an array in a model as a function, which has another sort. */
static bool may_misprint_arrays(const struct smt_state *state, const struct solver *source)
{
    const struct format_rule *rules = source->replies.items;
    for (size_t i = 0; source != state->emulated_solver && i < source->replies.count; i++) {
        if (g_strcmp0(rules[i].format.arrays, "own") == 0) {
            const struct smt_feature_counts *counts = &state->script->walker.counts;
            g_autofree float *features = smt_features(counts);
            return smt_has(counts, features, "Array");
        }
    }
    return false;
}

enum smt_fitness smt_values_fitness(const struct smt_state *state, const struct solver *source,
                                    const char *reply)
{
    enum smt_command_kind kind = state->command->kind;
    struct judging judging = {state, .rounds = solver_notes(source, rounds_values),
                              .minds_dialect =
                                  state->emulated_solver && state->emulated_solver != source};
    if (kind == SMT_GET_PROOF)
        find(&judging, SMT_FOREIGN);
    if (kind == SMT_GET_MODEL && may_misprint_arrays(state, source))
        find(&judging, SMT_UNEVALUATED);
    if (kind != SMT_GET_VALUE && kind != SMT_GET_MODEL)
        return judging.fitness;

    g_autoptr(GHashTable) bound = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    judging.bound = bound;
    if (smt_tokens_read(&judging.reply, reply))
        rate_entries(&judging, kind == SMT_GET_MODEL);
    else
        rate_text(&judging, reply);
    smt_tokens_done(&judging.reply);
    return judging.fitness;
}
