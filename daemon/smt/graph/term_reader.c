#include "smt/graph/term_reader.h"

#include "smt/graph/rewriting.h"
#include "smt/vocabulary.h"

/* An open list that waits for a term. */
struct frame {
    enum { APPLYING, BINDING, IN_BODY, ANNOTATED, MATCHING } kind;
    uint32_t name;   /* at its head */
    uint32_t values; /* how high the values were when it opened */
    uint32_t index;  /* the head's last index; in a body, how many names were shadowed before */
    uint64_t detail;
};

struct shadow {
    uint32_t name;
    struct meaning meaning;
};

#define NO_TERM UINT32_MAX

void term_reader_init(struct term_reader *reader, GString *text)
{
    *reader = (struct term_reader){
        smt_lexer_at(text->str, (uint32_t)text->len, 0, 1),
        .numeral_sort = SORT_INT,
        .meanings = g_array_new(FALSE, TRUE, sizeof(struct meaning)),
        .shadowed = g_array_new(FALSE, FALSE, sizeof(struct shadow)),
        .frames = g_array_new(FALSE, FALSE, sizeof(struct frame)),
    };
    smt_symbols_init(&reader->symbols);
    terms_init(&reader->terms);
    pile_push(&reader->values, 0);
    g_array_set_size(reader->meanings, reader->symbols.count);
    for (uint32_t w = 1; w < smt_word_count; w++) {
        const struct smt_word *word = &smt_words[w];
        if (word->form == SMT_FORM_SORT)
            reader_meaning(reader, w)->as_sort = word->theory == SMT_CORE       ? SORT_BOOL
                                                 : word->theory == SMT_INTEGERS ? SORT_INT
                                                 : word->theory == SMT_REALS    ? SORT_REAL
                                                                                : SORT_OTHER;
    }
}

void term_reader_done(struct term_reader *reader)
{
    smt_symbols_done(&reader->symbols);
    terms_done(&reader->terms);
    g_array_unref(reader->meanings);
    g_array_unref(reader->shadowed);
    g_array_unref(reader->frames);
    g_free(reader->values.items);
}

struct smt_token reader_next(struct term_reader *reader)
{
    if (reader->failed || reader->terms.spent)
        return (struct smt_token){.kind = SMT_END};
    return smt_lexer_next(&reader->lexer);
}

void reader_expect(struct term_reader *reader, enum smt_token_kind kind)
{
    reader->failed |= reader_next(reader).kind != kind;
}

void reader_skip_rest(struct term_reader *reader)
{
    for (size_t depth = 1; depth && !reader->failed;) {
        enum smt_token_kind kind = reader_next(reader).kind;
        depth = depth + (kind == SMT_OPEN) - (kind == SMT_CLOSE);
        reader->failed |= kind >= SMT_END;
    }
}

static void skip_item(struct term_reader *reader, struct smt_token token)
{
    if (token.kind == SMT_OPEN)
        reader_skip_rest(reader);
    reader->failed |= token.kind == SMT_CLOSE || token.kind >= SMT_END;
}

uint32_t reader_name(struct term_reader *reader, struct smt_token token)
{
    reader->failed |= token.kind != SMT_SYMBOL;
    uint32_t name =
        reader->failed ? 0 : smt_symbols_intern(&reader->symbols, reader->lexer.text, token);
    if (name >= reader->meanings->len)
        g_array_set_size(reader->meanings, 2 * name);
    return name;
}

static const struct smt_word *word_of(const struct term_reader *reader, uint32_t name)
{
    return &smt_words[name < smt_word_count && !reader_meaning(reader, name)->kind ? name : 0];
}

uint8_t reader_sort(struct term_reader *reader)
{
    size_t arrays = 0, lists = 0;
    uint32_t name = 0;
    for (bool is_array = true; is_array && !reader->failed; arrays += is_array) {
        struct smt_token token = reader_next(reader);
        bool is_list = token.kind == SMT_OPEN;
        name = reader_name(reader, is_list ? reader_next(reader) : token);
        is_array = is_list && word_of(reader, name)->theory == SMT_ARRAYS;
        lists += is_list;
        if (is_array)
            skip_item(reader, reader_next(reader));
    }
    while (lists--)
        reader_skip_rest(reader);
    return (uint8_t)(reader_meaning(reader, name)->as_sort + SORT_ARRAY * MIN(arrays, 8));
}

uint32_t reader_symbol_term(struct term_reader *reader, uint32_t name, uint8_t sort)
{
    return terms_make(&reader->terms, (struct term){name, .token = TOKEN_symbol, .sort = sort},
                      NULL);
}

static void bind(struct term_reader *reader, uint32_t name, uint32_t term)
{
    struct meaning *meaning = reader_meaning(reader, name);
    g_array_append_vals(reader->shadowed, &(struct shadow){name, *meaning}, 1);
    meaning->kind = MEANS_TERM;
    meaning->term = term;
}

uint64_t reader_bind_list(struct term_reader *reader, bool parameters)
{
    uint64_t names = 0;
    reader_expect(reader, SMT_OPEN);
    while (reader_next(reader).kind == SMT_OPEN) {
        uint32_t name = reader_name(reader, reader_next(reader));
        uint8_t sort = reader_sort(reader);
        reader_expect(reader, SMT_CLOSE);
        bind(reader, name,
             parameters ? terms_parameter(&reader->terms, reader->shadowed->len, sort)
                        : reader_symbol_term(reader, name, sort));
        names = detail_with(names, name);
    }
    return names;
}

void reader_unbind(struct term_reader *reader, uint32_t height)
{
    for (guint i = reader->shadowed->len; i-- > height;) {
        const struct shadow *shadow = &g_array_index(reader->shadowed, struct shadow, i);
        *reader_meaning(reader, shadow->name) = shadow->meaning;
    }
    g_array_set_size(reader->shadowed, height);
}

static uint64_t detail_of(const struct term_reader *reader, uint64_t detail, struct smt_token token)
{
    for (uint32_t i = 0; i < token.length; i++)
        detail = detail_with(detail, (uint8_t)reader->lexer.text[token.start + i]);
    return detail;
}

static uint32_t literal(struct term_reader *reader, struct smt_token token)
{
    struct term shape = {.token = token.kind == SMT_BITS ? TOKEN_bv_constant : TOKEN_str_constant};
    const char *text = reader->lexer.text + token.start;
    if (token.kind == SMT_NUMBER) {
        bool decimal = memchr(text, '.', token.length);
        while (decimal && text[token.length - 1] == '0')
            token.length--;
        token.length -= text[token.length - 1] == '.';
        shape.sort = decimal ? SORT_REAL : reader->numeral_sort;
        shape.token = shape.sort == SORT_REAL ? TOKEN_real_constant : TOKEN_int_constant;
    }
    shape.detail = detail_of(reader, 0, token);
    return terms_make(&reader->terms, shape, NULL);
}

/* Applies the frame's head to the values above it, and takes them off. */
__attribute__((noinline)) static uint32_t apply(struct term_reader *reader,
                                                const struct frame *frame)
{
    const struct meaning *meaning = reader_meaning(reader, frame->name);
    uint32_t *operands = reader->values.items + frame->values;
    uint32_t count = reader->values.count - frame->values;
    reader->values.count = frame->values;
    if (meaning->kind == MEANS_TERM && !count)
        return meaning->term;
    if (meaning->kind == MEANS_DEFINITION && count == meaning->arity)
        return terms_substitute(&reader->terms, meaning->term, operands, count);
    if (frame->name < smt_word_count && (!meaning->kind || meaning->kind == MEANS_TERM))
        return rewrite(&reader->terms, (struct application){(uint16_t)frame->name, frame->detail,
                                                            frame->index, operands, count});
    uint8_t token = meaning->kind == MEANS_DATATYPE ? TOKEN_datatype
                    : !count                        ? TOKEN_symbol
                    : meaning->kind                 ? TOKEN_function
                                                    : TOKEN_other;
    return terms_make(&reader->terms,
                      (struct term){frame->name + (frame->detail << 32), .count = count,
                                    .token = token, .sort = meaning->sort},
                      operands);
}

/* The rest of (_ name index ...) or of (as name sort), as a frame's head. Returns whether it is a
 * bit-vector constant. */
static bool read_identifier(struct term_reader *reader, struct frame *frame, enum smt_form form)
{
    struct smt_token token = reader_next(reader);
    bool nested = form == SMT_FORM_QUALIFIED && token.kind == SMT_OPEN;
    if (nested) {
        reader_next(reader);
        token = reader_next(reader);
    }
    const char *text = reader->lexer.text + token.start;
    bool bits = token.length > 2 && strncmp(text, "bv", 2) == 0 && g_ascii_isdigit(text[2]) &&
                (form == SMT_FORM_INDEXED || nested);
    frame->name = bits ? 0 : reader_name(reader, token);
    frame->detail = bits ? detail_of(reader, 0, token) : 0;
    while ((form == SMT_FORM_INDEXED || nested) && !reader->failed &&
           (token = reader_next(reader)).kind != SMT_CLOSE) {
        skip_item(reader, token);
        frame->detail = detail_of(reader, detail_with(frame->detail, ' '), token);
        if (frame->name &&
            smt_words[frame->name < smt_word_count ? frame->name : 0].theory == SMT_BITVECTORS)
            frame->index =
                (uint32_t)MIN(strtoull(reader->lexer.text + token.start, NULL, 10), UINT32_MAX);
    }
    if (form == SMT_FORM_QUALIFIED)
        reader_skip_rest(reader);
    return bits;
}

static struct frame *top(const struct term_reader *reader)
{
    return &g_array_index(reader->frames, struct frame, reader->depth - 1);
}

/* A let's names and terms wait among the values, since they are bound all at once. */
static void next_binding(struct term_reader *reader)
{
    if (reader_next(reader).kind == SMT_OPEN) {
        pile_push(&reader->values, reader_name(reader, reader_next(reader)));
        return;
    }
    struct frame *frame = top(reader);
    frame->kind = IN_BODY;
    frame->index = reader->shadowed->len;
    for (uint32_t i = frame->values; i + 1 < reader->values.count; i += 2)
        bind(reader, reader->values.items[i], reader->values.items[i + 1]);
    reader->values.count = frame->values;
}

/* After an opening parenthesis. Gives NO_TERM unless the list is a whole identifier. */
static uint32_t open_list(struct term_reader *reader)
{
    struct frame frame = {APPLYING, .values = reader->values.count};
    struct smt_token token = reader_next(reader);
    bool compound = token.kind == SMT_OPEN;
    frame.name = reader_name(reader, compound ? reader_next(reader) : token);
    enum smt_form form = word_of(reader, frame.name)->form;
    if (frame.name >= smt_word_count && !reader_meaning(reader, frame.name)->kind &&
        strncmp(reader->lexer.text + token.start, "is-", 3) ==
            0) /* an older way to write a tester */
        *reader_meaning(reader, frame.name) = (struct meaning){MEANS_DATATYPE, .sort = SORT_BOOL};
    if (form == SMT_FORM_INDEXED || form == SMT_FORM_QUALIFIED) {
        if (read_identifier(reader, &frame, form) && !compound)
            return terms_make(&reader->terms,
                              (struct term){frame.detail, .token = TOKEN_bv_constant}, NULL);
        if (!compound)
            return apply(reader, &frame);
    } else if (compound) {
        reader->failed = true;
    } else if (form == SMT_FORM_BINDER) {
        frame.kind = IN_BODY;
        frame.index = reader->shadowed->len;
        frame.detail = reader_bind_list(reader, false);
    } else {
        frame.kind = form == SMT_FORM_LET          ? BINDING
                     : form == SMT_FORM_ANNOTATION ? ANNOTATED
                     : form == SMT_FORM_MATCH      ? MATCHING
                                                   : APPLYING;
    }
    if (reader->depth == reader->frames->len)
        g_array_set_size(reader->frames, 2 * reader->depth + 16);
    g_array_index(reader->frames, struct frame, reader->depth++) = frame;
    if (frame.kind == BINDING) {
        reader_expect(reader, SMT_OPEN);
        next_binding(reader);
    }
    return NO_TERM;
}

static uint32_t close_body(struct term_reader *reader, const struct frame *frame, uint32_t body)
{
    const struct smt_word *word = &smt_words[frame->name];
    reader_expect(reader, SMT_CLOSE);
    reader_unbind(reader, frame->index);
    if (word->form == SMT_FORM_LET)
        return body;
    struct term shape = {frame->detail, .count = 1, .token = TOKEN_other};
    if (word->theory == SMT_QUANTIFIERS) {
        shape.token = g_str_equal(word->name, "forall") ? TOKEN_forall : TOKEN_exists;
        shape.sort = SORT_BOOL;
    }
    return terms_make(&reader->terms, shape, &body);
}

static void close_annotation(struct term_reader *reader, uint32_t term)
{
    bool names = false;
    for (struct smt_token token;
         !reader->failed && (token = reader_next(reader)).kind != SMT_CLOSE;) {
        if (names && token.kind == SMT_SYMBOL && !reader->terms.items[term].open) {
            uint32_t name = reader_name(reader, token);
            *reader_meaning(reader, name) = (struct meaning){MEANS_TERM, .term = term};
        }
        names = token.length == strlen(":named") &&
                memcmp(reader->lexer.text + token.start, ":named", token.length) == 0;
        skip_item(reader, token);
    }
}

/* A match is one node over what it matches and the cases' terms. */
static uint32_t next_case(struct term_reader *reader, const struct frame *frame, uint32_t term)
{
    reader_expect(reader, reader->values.count == frame->values ? SMT_OPEN : SMT_CLOSE);
    pile_push(&reader->values, term);
    if (reader_next(reader).kind == SMT_OPEN) {
        skip_item(reader, reader_next(reader));
        return NO_TERM;
    }
    reader_expect(reader, SMT_CLOSE);
    struct term shape = {frame->name, .count = reader->values.count - frame->values,
                         .token = TOKEN_datatype, .sort = reader->terms.items[term].sort};
    reader->values.count = frame->values;
    return terms_make(&reader->terms, shape, reader->values.items + frame->values);
}

/* Gives a term to the innermost list. Returns that list's own term if this completes it. */
static uint32_t deliver(struct term_reader *reader, uint32_t term)
{
    const struct frame *frame = top(reader);
    if (frame->kind == APPLYING || frame->kind == BINDING) {
        pile_push(&reader->values, term);
        if (frame->kind == BINDING) {
            reader_expect(reader, SMT_CLOSE);
            next_binding(reader);
        }
        return NO_TERM;
    }
    if (frame->kind == IN_BODY)
        term = close_body(reader, frame, term);
    else if (frame->kind == MATCHING)
        term = next_case(reader, frame, term);
    else
        close_annotation(reader, term);
    reader->depth -= term != NO_TERM;
    return term;
}

__attribute__((flatten)) uint32_t reader_term(struct term_reader *reader, struct smt_token token)
{
    for (;; token = reader_next(reader)) {
        uint32_t term = 0;
        if (token.kind == SMT_OPEN) {
            term = open_list(reader);
        } else if (token.kind == SMT_SYMBOL) {
            struct frame alone = {.name = reader_name(reader, token),
                                  .values = reader->values.count};
            const struct meaning *meaning = reader_meaning(reader, alone.name);
            term = meaning->kind == MEANS_TERM ? meaning->term : apply(reader, &alone);
        } else if (token.kind == SMT_CLOSE && reader->depth && top(reader)->kind == APPLYING) {
            term = apply(reader, top(reader));
            reader->depth--;
        } else if (token.kind == SMT_NUMBER || token.kind == SMT_BITS || token.kind == SMT_STRING) {
            term = literal(reader, token);
        } else {
            reader->failed = true;
        }
        while (term != NO_TERM && reader->depth && !reader->failed)
            term = deliver(reader, term);
        if (reader->failed || term != NO_TERM)
            return reader->failed ? 0 : term;
    }
}
