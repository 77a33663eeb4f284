#include "c/source.h"

#include "base/text.h"
#include "c/lexer.h"

struct open_call {
    uint32_t mention;
    size_t parentheses; /* around it */
};

struct scanner {
    struct c_source *source;
    GHashTable *watched; /* 1 + the index of each name */
    GString *word;
    GArray *open_calls; /* of struct open_call */
    size_t braces, parentheses;
    struct c_token before, token, after;
    GString *declared; /* the function that a body at the top would belong to */
    bool after_attribute;
};

static bool is_mark(const struct c_token *token, char mark)
{
    return token->kind == C_MARK && token->mark == mark;
}

static bool is_among(const struct c_token *token, const char *const *words)
{
    while (*words && !c_token_is(token, *words))
        words++;
    return *words;
}

static void remember(GHashTable *words, const char *word)
{
    if (!g_hash_table_contains(words, word))
        g_hash_table_add(words, g_strdup(word));
}

static void add_mention(struct scanner *s, struct c_mention mention)
{
    mention.offset = (uint32_t)(s->token.text - s->source->text->str);
    g_array_append_val(s->source->mentions, mention);
}

/* Inside a function, a name after another word is being declared, as in `void f();`. */
static enum c_mention_kind mention_kind(const struct scanner *s)
{
    static const char *const before_calls[] = {"else", "do", "return", "__extension__", NULL};
    if (!is_mark(&s->after, '(') || is_mark(&s->before, C_ARROW))
        return C_MENTION_OTHER;
    bool declares = !s->braces || (s->before.kind == C_WORD && !is_among(&s->before, before_calls));
    return declares ? C_MENTION_DECLARATION : C_MENTION_CALL;
}

static void take_word(struct scanner *s)
{
    static const char *const attributes[] = {"__attribute__", "__attribute", "__asm__",
                                             "__asm",         "asm",         NULL};
    g_string_truncate(s->word, 0);
    const char *word = g_string_append_len(s->word, s->token.text, (gssize)s->token.length)->str;
    if (s->braces || s->parentheses || !is_mark(&s->after, '('))
        remember(s->source->used, word);
    else if (!(s->after_attribute = is_among(&s->token, attributes)))
        g_string_assign(s->declared, word);

    uint32_t watched = GPOINTER_TO_UINT(g_hash_table_lookup(s->watched, word));
    if (!watched)
        return;
    struct open_call call = {s->source->mentions->len, s->parentheses};
    if (mention_kind(s) == C_MENTION_CALL)
        g_array_append_val(s->open_calls, call);
    add_mention(s, (struct c_mention){mention_kind(s), .name = watched - 1});
}

static void close_parenthesis(struct scanner *s)
{
    s->parentheses -= s->parentheses > 0;
    if (!s->open_calls->len)
        return;
    struct open_call call = g_array_index(s->open_calls, struct open_call, s->open_calls->len - 1);
    if (call.parentheses != s->parentheses)
        return;
    g_array_set_size(s->open_calls, s->open_calls->len - 1);
    add_mention(s, (struct c_mention){
                       is_mark(&s->before, '(') ? C_MENTION_EMPTY : C_MENTION_CLOSE,
                       g_array_index(s->source->mentions, struct c_mention, call.mention).name,
                       .call = call.mention});
}

/* A body follows its parameters, or in the old style their declarations. */
static void take_mark(struct scanner *s)
{
    if (s->token.mark == '(') {
        s->parentheses++;
    } else if (s->token.mark == ')') {
        close_parenthesis(s);
    } else if (s->token.mark == '}') {
        s->braces -= s->braces > 0;
    } else if (s->token.mark == '{' && !s->braces++ && !s->after_attribute &&
               (is_mark(&s->before, ')') || is_mark(&s->before, ';'))) {
        remember(s->source->defined, s->declared->str);
    }
}

static int scan_unit(struct scanner *s, char *text, size_t length, struct error *error)
{
    struct c_lexer lexer;
    c_lexer_init(&lexer, text, length);
    s->braces = s->parentheses = 0;
    s->token = (struct c_token){0};
    g_array_set_size(s->open_calls, 0);
    int r = c_lexer_next(&lexer, &s->after, error);
    while (r == 0 && s->after.kind != C_END) {
        s->before = s->token;
        s->token = s->after;
        r = c_lexer_next(&lexer, &s->after, error);
        if (s->token.kind == C_WORD)
            take_word(s);
        else if (s->token.kind == C_MARK)
            take_mark(s);
    }
    return r;
}

int c_source_scan(struct c_source *source, GString *text, GArray *unit_ends,
                  const char *const *watched, struct error *error)
{
    *source = (struct c_source){text, g_array_ref(unit_ends),
                                g_array_new(FALSE, FALSE, sizeof(struct c_mention)),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(GHashTable) indices = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = g_strv_length((char **)watched); i > 0; i--) /* the first of a name stays */
        g_hash_table_insert(indices, (char *)watched[i - 1], GUINT_TO_POINTER(i));
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GString) declared = g_string_new(NULL);
    g_autoptr(GArray) open_calls = g_array_new(FALSE, FALSE, sizeof(struct open_call));
    struct scanner scanner = {source, indices, word, open_calls, .declared = declared};

    int r = 0;
    for (uint32_t unit = 0, start = 0; r == 0 && unit < unit_ends->len; unit++) {
        uint32_t end = g_array_index(unit_ends, uint32_t, unit);
        r = scan_unit(&scanner, text->str + start, end - start, error);
        start = end;
    }
    return r;
}

void c_source_done(struct c_source *source)
{
    if (!source->text)
        return;
    text_free(source->text);
    g_array_unref(source->unit_ends);
    g_array_unref(source->mentions);
    g_hash_table_unref(source->used);
    g_hash_table_unref(source->defined);
}
