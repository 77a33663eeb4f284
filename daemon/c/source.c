#include "c/source.h"

#include "base/text.h"
#include "c/lexer.h"

#include <limits.h>

#define ALIAS "vsel-file-"

/* The clauses of contracts, which a verifier passes over unless it is told to check them. */
#define CONTRACT_CLAUSE                                                                            \
    "^__(?:CPROVER|ESBMC)_(?:requires|ensures|assigns|frees|loop_invariant|loop_assigns|"          \
    "decreases)$"

/* Attributes that change the meaning, and that some verifier drops. The modes that pass are spelled
 * as in the C library's headers. */
#define DROPPED_ATTRIBUTE                                                                          \
    "^(?:__)?(?:(?:scalar_storage_order|ms_struct)(?:__)?\\b|"                                     \
    "mode(?:__)?\\s*\\((?!\\s*__(?:[QHSDT]I|TC|word)__)|"                                          \
    "optimize(?:__)?\\s*\\((?!(?:[\\s,\"]|-?O?[0-3sgz]\\b|(?:-f)?(?:no-)?"                         \
    "(?:unroll|tree|inline|omit|align|stack)[a-z-]*)*+\\)))"

enum { LOOK_AHEAD_BYTES = 200 };

struct open_call {
    uint32_t mention;
    size_t parentheses, braces; /* around it */
    bool has_comma;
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
    bool parenthesis_has_only_stars; /* before the present token */
    size_t attribute_depth; /* the parentheses around the names in the open __attribute__, or 0 */
    const char *entry;
    bool in_function;
    GHashTable *file_indices; /* 1 + the index of each file */
    struct c_lexer lexer;
    struct c_specification specification; /* the open one, if its `begin` is not 0 */
    size_t specification_depth;           /* the parentheses and braces around it */
    bool last_loop_is_plain;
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

static uint32_t offset_of(const struct scanner *s)
{
    return (uint32_t)(s->token.text - s->source->text->str);
}

static void add_mention(struct scanner *s, struct c_mention mention)
{
    mention.offset = offset_of(s);
    g_array_append_val(s->source->mentions, mention);
}

static char *file_of(const struct c_lexer *lexer)
{
    g_autofree char *escaped = g_strndup(lexer->file, (size_t)lexer->file_length);
    return g_strcompress(escaped);
}

static void on_file(void *owner, const struct c_lexer *lexer)
{
    struct scanner *s = owner;
    g_autofree char *file = file_of(lexer);
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(s->file_indices, file));
    if (!known) {
        known = s->source->files->len + 1;
        g_hash_table_insert(s->file_indices, file, GUINT_TO_POINTER(known));
        g_ptr_array_add(s->source->files, g_steal_pointer(&file));
    }
    struct c_marker marker = {(uint32_t)(lexer->file - s->source->text->str),
                              (uint32_t)lexer->file_length, known - 1};
    g_array_append_val(s->source->markers, marker);
}

/* The first of each function is enough. */
static void add_obstacle(struct scanner *s, const char *function, const char *kind,
                         const char *what)
{
    GArray *obstacles = s->source->obstacles;
    if (obstacles->len &&
        g_strcmp0(g_array_index(obstacles, struct c_obstacle, obstacles->len - 1).function,
                  function) == 0)
        return;
    g_autofree char *file = file_of(&s->lexer);
    struct c_obstacle obstacle = {
        g_strdup(function),
        g_strdup_printf("%.400s:%lu: vsel cannot model %s %s", file, s->lexer.line, kind, what)};
    g_array_append_val(obstacles, obstacle);
}

/* The lexer is a token ahead, so the brace before the pragma has not been counted yet. Only
 * OpenMP's and OpenACC's pragmas are known to end with their function. */
static void on_pragma(void *owner, const struct c_lexer *lexer, const char *pragma)
{
    (void)lexer;
    struct scanner *s = owner;
    bool inside = s->braces
                      ? s->in_function && !(s->braces == 1 && is_mark(&s->token, '}'))
                      : is_mark(&s->token, '{') && is_mark(&s->before, ')') && !s->after_attribute;
    bool local = inside && (g_str_has_prefix(pragma, "omp ") || g_str_has_prefix(pragma, "acc "));
    add_obstacle(s, local ? s->declared->str : NULL, "#pragma", pragma);
}

static bool in_entry(const struct scanner *s)
{
    return s->braces && s->in_function && g_str_equal(s->declared->str, s->entry);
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

/* Matches the text from the present token on. */
static bool goes_on_as(const struct scanner *s, const char *pattern)
{
    g_autofree char *text = g_strndup(s->token.text, LOOK_AHEAD_BYTES);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static void look_for_extension(struct scanner *s, const char *word)
{
    static const char *const assembly[] = {"__asm__", "__asm", "asm", NULL};
    if (g_str_has_prefix(word, "__attribute"))
        s->attribute_depth = s->parentheses + 2;
    else if (s->attribute_depth && s->parentheses == s->attribute_depth &&
             (strstr(word, "mode") || strstr(word, "optimize") || strstr(word, "_struct") ||
              strstr(word, "_order")) && /* spares the many others a match */
             goes_on_as(s, DROPPED_ATTRIBUTE))
        add_obstacle(s, NULL, "the attribute", word);
    else if (!s->braces && is_among(&s->token, assembly) && is_mark(&s->after, '(') &&
             (!s->before.text || is_mark(&s->before, ';') || is_mark(&s->before, '}')))
        add_obstacle(s, NULL, "assembly", "outside a function");
}

/* A loop counts as plain from its keyword until its first clause. */
static void count_plain_loops(struct scanner *s, bool is_clause)
{
    static const char *const loops[] = {"for", "while", "goto", NULL};
    if (is_clause && s->braces) {
        s->source->plain_loops -= s->last_loop_is_plain;
        s->last_loop_is_plain = false;
    } else if (is_among(&s->token, loops) &&
               !(is_mark(&s->before, '}') && goes_on_as(s, "^while\\s*\\(\\s*0\\s*\\)"))) {
        s->source->plain_loops++;
        s->last_loop_is_plain = true;
    }
}

/* Returns true for the keyword of a clause. */
static bool look_for_specification(struct scanner *s, const char *word)
{
    bool is_cbmc = g_str_has_prefix(word, "__CPROVER_");
    if (!is_cbmc && !g_str_has_prefix(word, "__ESBMC_"))
        return false;
    bool is_clause = g_regex_match_simple(CONTRACT_CLAUSE, word, G_REGEX_RAW, 0);
    if (is_clause && !is_cbmc)
        add_obstacle(s, NULL, "the contract clause", word);
    if (s->specification.begin || !(is_clause || g_str_equal(word, "__CPROVER_forall") ||
                                    g_str_equal(word, "__CPROVER_exists")))
        return is_clause;
    s->specification = (struct c_specification){offset_of(s), .is_formula = !is_clause};
    s->specification_depth = s->parentheses + s->braces;
    if (is_clause)
        remember(s->braces ? s->source->with_loop_contract : s->source->contracted,
                 s->declared->str);
    if (is_clause && !s->source->first_clause) {
        g_autofree char *file = file_of(&s->lexer);
        s->source->first_clause = g_strdup_printf("%.400s:%lu: %s", file, s->lexer.line, word);
    }
    return is_clause;
}

static void close_specification(struct scanner *s)
{
    if (!s->specification.begin || s->parentheses + s->braces > s->specification_depth)
        return;
    s->specification.end = offset_of(s) + (uint32_t)s->token.length;
    g_array_append_val(s->source->specifications, s->specification);
    s->specification.begin = 0;
}

/* As in `int (isdigit)(int c)`, or in `int (*row(int n))[3]`. */
static bool is_declared_in_parentheses(const struct scanner *s)
{
    if (s->braces || s->parentheses != 1 || s->specification.begin)
        return false;
    if (is_mark(&s->after, '('))
        return is_mark(&s->before, '*') && s->parenthesis_has_only_stars;
    return is_mark(&s->before, '(') && is_mark(&s->after, ')') &&
           s->after.text[1 + strspn(s->after.text + 1, " \t\n")] == '(';
}

static void take_word(struct scanner *s)
{
    static const char *const attributes[] = {"__attribute__", "__attribute", "__asm__",
                                             "__asm",         "asm",         NULL};
    g_string_truncate(s->word, 0);
    const char *word = g_string_append_len(s->word, s->token.text, (gssize)s->token.length)->str;
    bool is_clause = look_for_specification(s, word);
    count_plain_loops(s, is_clause);
    if (is_clause || s->braces || s->parentheses || !is_mark(&s->after, '('))
        remember(s->source->used, word);
    else if (!(s->after_attribute = is_among(&s->token, attributes)))
        g_string_assign(s->declared, word);
    if (is_declared_in_parentheses(s)) {
        g_string_assign(s->declared, word);
        s->after_attribute = false;
    }

    if (!s->braces && g_str_equal(word, s->entry) &&
        goes_on_as(s, "^\\w+\\s*\\(\\s*(?:void\\s*)?\\)\\s*\\{"))
        s->source->entry_takes_nothing = true;
    look_for_extension(s, word);
    if (is_mark(&s->after, '(') && in_entry(s))
        remember(s->source->called_by_entry, word);
    if (g_str_equal(word, "return") && in_entry(s))
        add_mention(s, (struct c_mention){.kind = C_MENTION_END});

    uint32_t watched = GPOINTER_TO_UINT(g_hash_table_lookup(s->watched, word));
    if (!watched)
        return;
    struct open_call call = {s->source->mentions->len, s->parentheses, .braces = s->braces};
    if (mention_kind(s) == C_MENTION_CALL)
        g_array_append_val(s->open_calls, call);
    add_mention(s, (struct c_mention){mention_kind(s), .name = watched - 1});
}

static void take_comma(struct scanner *s)
{
    if (!s->open_calls->len)
        return;
    struct open_call *call =
        &g_array_index(s->open_calls, struct open_call, s->open_calls->len - 1);
    if (call->has_comma || call->parentheses + 1 != s->parentheses || call->braces != s->braces)
        return;
    call->has_comma = true;
    add_mention(s, (struct c_mention){
                       C_MENTION_COMMA,
                       g_array_index(s->source->mentions, struct c_mention, call->mention).name,
                       .call = call->mention});
}

static void close_parenthesis(struct scanner *s)
{
    s->parentheses -= s->parentheses > 0;
    if (s->parentheses < s->attribute_depth)
        s->attribute_depth = 0;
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
    } else if (s->token.mark == ',') {
        take_comma(s);
    } else if (s->token.mark == '}') {
        if (s->braces == 1 && in_entry(s))
            add_mention(s, (struct c_mention){.kind = C_MENTION_END});
        s->braces -= s->braces > 0;
        s->in_function &= s->braces > 0;
    } else if (s->token.mark == '{' && !s->braces++ && !s->after_attribute &&
               (is_mark(&s->before, ')') || is_mark(&s->before, ';'))) {
        remember(s->source->defined, s->declared->str);
        s->in_function = true;
    }
    close_specification(s);
}

static int scan_unit(struct scanner *s, char *text, size_t length, struct error *error)
{
    c_lexer_init(&s->lexer, text, length);
    s->lexer.on_file = on_file;
    s->lexer.on_pragma = on_pragma;
    s->lexer.owner = s;
    s->in_function = false;
    s->braces = s->parentheses = s->attribute_depth = s->specification.begin = 0;
    s->token = (struct c_token){0};
    g_array_set_size(s->open_calls, 0);
    int r = c_lexer_next(&s->lexer, &s->after, error);
    while (r == 0 && s->after.kind != C_END) {
        s->before = s->token;
        s->token = s->after;
        r = c_lexer_next(&s->lexer, &s->after, error);
        if (s->token.kind == C_WORD)
            take_word(s);
        else if (s->token.kind == C_MARK)
            take_mark(s);
        if (!is_mark(&s->token, '*'))
            s->parenthesis_has_only_stars = is_mark(&s->token, '(');
    }
    return r;
}

static void clear_obstacle(void *data)
{
    g_free(((struct c_obstacle *)data)->function);
    g_free(((struct c_obstacle *)data)->why);
}

static GHashTable *new_words(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

int c_source_scan(struct c_source *source, GString *text, GArray *unit_ends,
                  const char *const *watched, const char *entry, struct error *error)
{
    *source = (struct c_source){text,
                                g_array_ref(unit_ends),
                                g_array_new(FALSE, FALSE, sizeof(struct c_mention)),
                                new_words(),
                                new_words(),
                                g_array_new(FALSE, FALSE, sizeof(struct c_marker)),
                                g_ptr_array_new_with_free_func(g_free),
                                .obstacles = g_array_new(FALSE, FALSE, sizeof(struct c_obstacle)),
                                .specifications =
                                    g_array_new(FALSE, FALSE, sizeof(struct c_specification)),
                                .contracted = new_words(),
                                .with_loop_contract = new_words(),
                                .called_by_entry = new_words()};
    g_array_set_clear_func(source->obstacles, clear_obstacle);
    g_autoptr(GHashTable) file_indices = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) indices = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = g_strv_length((char **)watched); i > 0; i--) /* the first of a name stays */
        g_hash_table_insert(indices, (char *)watched[i - 1], GUINT_TO_POINTER(i));
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GString) declared = g_string_new(NULL);
    g_autoptr(GArray) open_calls = g_array_new(FALSE, FALSE, sizeof(struct open_call));
    struct scanner scanner = {source,
                              indices,
                              word,
                              open_calls,
                              .declared = declared,
                              .entry = entry,
                              .file_indices = file_indices};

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
    g_array_unref(source->markers);
    g_ptr_array_unref(source->files);
    g_array_unref(source->obstacles);
    g_array_unref(source->specifications);
    g_free(source->first_clause);
    g_hash_table_unref(source->contracted);
    g_hash_table_unref(source->with_loop_contract);
    g_hash_table_unref(source->called_by_entry);
}

void c_source_append_alias(GString *out, uint32_t file)
{
    if (file == C_NO_FILE)
        g_string_append(out, "input");
    else
        g_string_append_printf(out, ALIAS "%u.c", file);
}

bool c_source_is_alias(const char *name)
{
    return g_str_has_prefix(name, ALIAS);
}

char *c_source_restore_names(const struct c_source *source, const char *said, bool as_xml)
{
    GString *out = g_string_new(NULL);
    said = said ? said : "";
    for (const char *alias; (alias = strstr(said, ALIAS));) {
        char *end;
        uint64_t file = g_ascii_strtoull(alias + strlen(ALIAS), &end, 10);
        bool known = file < source->files->len && g_str_has_prefix(end, ".c");
        g_string_append_len(out, said, (known ? alias : end) - said);
        said = known ? end + strlen(".c") : end;
        if (!known)
            continue;
        g_autofree char *name = g_utf8_make_valid(
            source->files->pdata[file], (gssize)strnlen(source->files->pdata[file], PATH_MAX));
        g_autofree char *escaped = as_xml ? g_markup_escape_text(name, -1) : NULL;
        g_string_append(out, as_xml ? escaped : name);
    }
    return g_string_free(g_string_append(out, said), FALSE);
}
