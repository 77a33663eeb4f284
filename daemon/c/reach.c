#include "c/reach.h"

#include "c/lexer.h"

#include <dlfcn.h>
#include <sodium.h>

/* With these a function can run, or stand for another, without being named. */
#define HIDDEN_USE                                                                                 \
    "^(?:__)?(?:constructor|destructor|alias|ifunc|weak|weakref|section|symver|copy)(?:__)?$"

#define KEYWORD                                                                                    \
    "^(?:void|char|short|int|long|float|double|signed|unsigned|bool|const|volatile|restrict|"      \
    "static|extern|inline|register|auto|typeof|typeof_unqual|alignas|static_assert)$"

#define ATTRIBUTE "^(?:__attribute|__attribute__|__asm__|__asm|asm)$"

/* A declaration or a definition at the top of a unit. */
struct part {
    struct c_lexer start;
    uint32_t tokens;
    uint32_t unit;
    char *function; /* that is all that it declares or defines; or NULL */
    bool has_body, has_code, is_reached;
};

struct reaching {
    const struct c_source *source;
    GArray *parts;
    GHashTable
        *by_function; /* to a GArray of the indices of its parts; removed once it is reached */
    GArray *waiting;  /* of indices */
    GString *word;
    GRegex *hidden_use, *keyword, *attribute;
};

static bool is_mark(const struct c_token *token, const char *marks)
{
    return token->kind == C_MARK && strchr(marks, token->mark);
}

static struct c_token next(struct c_lexer *lexer)
{
    struct c_token token;
    c_lexer_next(lexer, &token, &(struct error){""});
    return token;
}

static bool word_matches(const struct c_token *token, const GRegex *regex)
{
    return token->kind == C_WORD &&
           g_regex_match_full(regex, token->text, (gssize)token->length, 0, 0, NULL, NULL);
}

/* What has been seen of a part. */
struct outline {
    size_t depth; /* of brackets of any kind */
    struct c_token before, name;
    unsigned lists; /* in parentheses at the top, other than those of attributes */
    bool in_attribute, is_static;
    bool is_mixed; /* it may declare something else than that one function */
};

static void take_token(const struct reaching *r, struct outline *o, struct part *part,
                       const struct c_token *token)
{
    if (!o->depth && is_mark(token, "(")) {
        o->in_attribute = word_matches(&o->before, r->attribute);
        o->name = o->in_attribute ? o->name : o->before;
        o->lists += !o->in_attribute;
    } else if (!o->depth && is_mark(token, "{")) {
        part->has_body = is_mark(&o->before, ")") && !o->in_attribute && !part->has_code;
        part->has_code |= part->has_body || !part->tokens;
    }
    part->has_code |= !o->depth && is_mark(token, "=");
    o->is_static |= !o->depth && c_token_is(token, "static");
    o->is_mixed |=
        (!o->depth && (is_mark(token, "=,[") || c_token_is(token, "typedef"))) ||
        (!part->has_body && is_mark(token, "{")) ||
        (!o->depth && o->lists && token->kind == C_WORD && !word_matches(token, r->attribute)) ||
        (o->depth && o->in_attribute && word_matches(token, r->hidden_use));
    o->depth += is_mark(token, "([{");
    o->depth -= o->depth && is_mark(token, ")]}");
    o->before = *token;
    part->tokens++;
}

/* A name that starts with `_` may be a keyword, or have a meaning to the compiler or a verifier.
 * The compiler and a verifier's C library may call a program's own version of a library function.
 */
static bool is_used_unnamed(const char *function, bool is_exported)
{
    return *function == '_' || (is_exported && dlsym(RTLD_DEFAULT, function));
}

/* Returns false at the end of the unit. */
static bool read_part(struct reaching *r, struct c_lexer *lexer, uint32_t unit)
{
    struct part part = {*lexer, .unit = unit};
    struct outline o = {0};
    bool has_assembler_name = false;
    for (struct c_token token; (token = next(lexer)).kind != C_END;) {
        take_token(r, &o, &part, &token);
        has_assembler_name |=
            o.in_attribute && !part.has_body && token.kind == C_LITERAL && *token.text == '"';
        if (!o.depth && (is_mark(&token, ";") || (part.has_body && is_mark(&token, "}"))))
            break;
    }
    bool is_droppable =
        !o.is_mixed && o.lists == 1 && o.name.kind == C_WORD && !word_matches(&o.name, r->keyword);
    part.function = is_droppable ? g_strndup(o.name.text, o.name.length) : NULL;
    if (part.function &&
        (is_used_unnamed(part.function, part.has_body && !o.is_static) ||
         (has_assembler_name && g_hash_table_contains(r->source->defined, part.function))))
        g_clear_pointer(&part.function, g_free);
    if (part.tokens)
        g_array_append_val(r->parts, part);
    return part.tokens;
}

static struct part *part_at(const struct reaching *r, guint index)
{
    return &g_array_index(r->parts, struct part, index);
}

static void reach_name(struct reaching *r, const char *name, size_t length)
{
    const char *word =
        g_string_append_len(g_string_truncate(r->word, 0), name, (gssize)length)->str;
    const GArray *parts = g_hash_table_lookup(r->by_function, word);
    if (parts) {
        g_array_append_vals(r->waiting, parts->data, parts->len);
        g_hash_table_remove(r->by_function, word);
    }
}

static void index_parts(struct reaching *r)
{
    for (guint i = 0; i < r->parts->len; i++) {
        char *function = part_at(r, i)->function;
        GArray *parts = function ? g_hash_table_lookup(r->by_function, function) : r->waiting;
        if (!parts)
            g_hash_table_insert(r->by_function, function,
                                parts = g_array_new(FALSE, FALSE, sizeof i));
        g_array_append_val(parts, i);
    }
}

/* A string may name a function too, as in an alias. */
static void spread(struct reaching *r)
{
    for (guint i = 0; i < r->waiting->len; i++) {
        struct part *part = part_at(r, g_array_index(r->waiting, guint, i));
        struct c_lexer lexer = part->start;
        part->is_reached = true;
        for (uint32_t t = 0; t < part->tokens; t++) {
            struct c_token token = next(&lexer);
            size_t quotes = token.kind == C_LITERAL && *token.text == '"';
            if (token.kind == C_WORD || quotes)
                reach_name(r, token.text + quotes, token.length - 2 * quotes);
        }
    }
}

struct hashing {
    crypto_generichash_state key, entry, layout;
    struct c_reach *reach;
    const struct c_source *source;
    guint marker, mention; /* the next of the source's */
    uint32_t file;
    uint32_t offset, column; /* of the latest token */
    bool skips_literals;     /* up to the end of the statement */
};

static void hash_bytes(crypto_generichash_state *hash, const void *bytes, size_t length)
{
    crypto_generichash_update(hash, bytes, length);
}

static void note_place(struct hashing *h, const struct part *part, const struct c_lexer *lexer,
                       const struct c_token *token)
{
    const struct c_source *source = h->source;
    uint32_t offset = (uint32_t)(token->text - source->text->str);
    uint32_t unit_start =
        part->unit ? g_array_index(source->unit_ends, uint32_t, part->unit - 1) : 0;
    for (; h->marker < source->markers->len; h->marker++) {
        struct c_marker marker = g_array_index(source->markers, struct c_marker, h->marker);
        if (marker.offset > offset)
            break;
        h->file = marker.offset < unit_start ? C_NO_FILE : marker.file;
    }
    for (; h->mention < source->mentions->len; h->mention++) {
        uint32_t mentioned_at =
            g_array_index(source->mentions, struct c_mention, h->mention).offset;
        if (mentioned_at > offset)
            break;
        if (mentioned_at == offset)
            g_array_append_val(h->reach->mentions, h->mention);
    }
    GArray *lines = h->reach->lines;
    struct c_line line = {h->file, (uint32_t)lexer->line, part->has_code};
    bool is_new = !lines->len || memcmp(&g_array_index(lines, struct c_line, lines->len - 1), &line,
                                        sizeof line) != 0;
    if (is_new)
        g_array_append_val(lines, line);
    const char *line_end = memrchr(source->text->str + h->offset, '\n', offset - h->offset);
    h->column = line_end ? (uint32_t)(token->text - line_end) : h->column + offset - h->offset;
    h->offset = offset;
    hash_bytes(&h->layout, (uint32_t[]){is_new, h->column}, 2 * sizeof(uint32_t));
}

static bool argument_ends(struct c_lexer lexer)
{
    struct c_token token = next(&lexer);
    return token.kind == C_LITERAL || is_mark(&token, ",)");
}

/* The lexer gives `++` as two marks, so it matters whether marks touch. The C library's assert
 * passes its own line and file to __assert_fail. */
static void hash_part(struct hashing *h, const struct part *part, bool is_entry)
{
    static const char operators[] = "+-*/%&|^<>=!.:";
    bool has_own_assert = g_hash_table_contains(h->source->defined, "__assert_fail");
    struct c_lexer lexer = part->start;
    struct c_token before = {0};
    for (uint32_t t = 0; t < part->tokens; t++) {
        struct c_token token = next(&lexer);
        note_place(h, part, &lexer, &token);
        h->skips_literals =
            c_token_is(&token, "__assert_fail")
                ? !has_own_assert
                : h->skips_literals &&
                      ((token.kind == C_LITERAL && argument_ends(lexer)) || is_mark(&token, ",") ||
                       (is_mark(&token, "(") && before.kind == C_WORD));
        bool touches = is_mark(&before, operators) && is_mark(&token, operators) &&
                       before.text + before.length == token.text;
        size_t length = h->skips_literals && token.kind == C_LITERAL ? 0 : token.length;
        for (size_t i = 0; i <= is_entry; i++) {
            hash_bytes(i ? &h->entry : &h->key, touches ? "\1" : "", 1);
            hash_bytes(i ? &h->entry : &h->key, token.text, length);
        }
        before = token;
    }
}

/* The lexer passes over `#pragma pack`, which holds for all that follows it. */
static void hash_pragmas(struct hashing *h, const struct part *part, const char *end,
                         const GRegex *pragma)
{
    const char *start = part->start.at;
    g_autoptr(GMatchInfo) match = NULL;
    for (bool more = g_regex_match_full(pragma, start, end - start, 0, 0, &match, NULL); more;
         more = g_match_info_next(match, NULL)) {
        int from, to;
        g_match_info_fetch_pos(match, 0, &from, &to);
        hash_bytes(&h->key, "\2", 1);
        hash_bytes(&h->key, start + from, (size_t)(to - from));
        if (part->is_reached) /* where in the part it stands */
            hash_bytes(&h->key, start, (size_t)from);
    }
}

static void hash_parts(struct c_reach *reach, const struct reaching *r, const char *entry)
{
    g_autoptr(GRegex) pragma =
        g_regex_new("#[ \\t]*(?:pragma|ident)[ \\t]+pack[^\\n]*", G_REGEX_RAW, 0, NULL);
    struct hashing h = {.reach = reach, r->source};
    crypto_generichash_state *hashes[] = {&h.key, &h.entry, &h.layout};
    for (size_t i = 0; i < G_N_ELEMENTS(hashes); i++)
        crypto_generichash_init(hashes[i], NULL, 0, KEY_BYTES);
    for (guint i = 0; i < r->parts->len; i++) {
        const struct part *part = part_at(r, i);
        if (!i || part[-1].unit != part->unit) {
            hash_bytes(&h.key, "\3", 1);
            h.file = C_NO_FILE;
        }
        bool is_last = i + 1 == r->parts->len || part[1].unit != part->unit;
        hash_pragmas(&h, part, is_last ? part->start.end : part[1].start.at, pragma);
        if (part->is_reached)
            hash_part(&h, part, g_strcmp0(part->function, entry) == 0);
    }
    crypto_generichash_final(&h.key, reach->key, KEY_BYTES);
    crypto_generichash_final(&h.entry, reach->entry_key, KEY_BYTES);
    crypto_generichash_final(&h.layout, reach->layout, KEY_BYTES);
}

static void clear_part(void *part)
{
    g_free(((struct part *)part)->function);
}

void c_reach_init(struct c_reach *reach, const struct c_source *source, const char *entry)
{
    *reach = (struct c_reach){.lines = g_array_new(FALSE, FALSE, sizeof(struct c_line)),
                              .mentions = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    g_autoptr(GHashTable) by_function =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GRegex) hidden_use = g_regex_new(HIDDEN_USE, G_REGEX_RAW, 0, NULL);

    g_autoptr(GRegex) keyword = g_regex_new(KEYWORD, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) attribute = g_regex_new(ATTRIBUTE, G_REGEX_RAW, 0, NULL);
    struct reaching r = {source, parts, by_function, waiting, word, hidden_use, keyword, attribute};
    g_array_set_clear_func(parts, clear_part);
    for (uint32_t unit = 0, start = 0; unit < source->unit_ends->len; unit++) {
        uint32_t end = g_array_index(source->unit_ends, uint32_t, unit);
        struct c_lexer lexer;
        c_lexer_init(&lexer, source->text->str + start, end - start);
        while (read_part(&r, &lexer, unit))
            continue;
        start = end;
    }
    index_parts(&r);
    reach_name(&r, entry, strlen(entry));
    spread(&r);
    hash_parts(reach, &r, entry);
}

void c_reach_done(struct c_reach *reach)
{
    g_clear_pointer(&reach->lines, g_array_unref);
    g_clear_pointer(&reach->mentions, g_array_unref);
}
