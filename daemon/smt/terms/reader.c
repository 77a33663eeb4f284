#include "smt/terms/reader_internal.h"

#include "term/sort.h"

struct change {
    uint32_t name;
    struct meaning old;
};

void reader_make_room(struct term_reader *reader)
{
    size_t old = reader->meaning_room, room = 2 * (size_t)reader->names.count + 1;
    reader->meanings = g_renew(struct meaning, reader->meanings, room);
    memset(reader->meanings + old, 0, (room - old) * sizeof *reader->meanings);
    reader->meaning_room = (uint32_t)room;
}

static struct meaning *built_in(struct term_reader *reader, const char *name)
{
    reader->lexer.text = (char *)name;
    uint32_t index = reader_name(reader, (struct smt_token){SMT_SYMBOL, 0, (uint32_t)strlen(name)});
    return &reader->meanings[index];
}

static void add_words(struct term_reader *reader)
{
    static const struct {
        const char *name;
        struct meaning meaning;
    } words[] = {
        {"let", {.form = FORM_LET}},
        {"forall", {.op = OP_FORALL, .form = FORM_BINDER}},
        {"exists", {.op = OP_EXISTS, .form = FORM_BINDER}},
        {"lambda", {.op = OP_LAMBDA, .form = FORM_BINDER}},
        {"match", {.form = FORM_MATCH}},
        {"!", {.form = FORM_ANNOTATION}},
        {"_", {.form = FORM_INDEXED}},
        {"as", {.form = FORM_QUALIFIED}},
        {"Bool", {.sort = SORT_BOOL}},
        {"Int", {.sort = SORT_INT}},
        {"Real", {.sort = SORT_REAL}},
        {"String", {.sort = SORT_STRING}},
        {"RegLan", {.sort = SORT_REGEX}},
        {"RoundingMode", {.sort = SORT_ROUNDING}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        *built_in(reader, words[i].name) = words[i].meaning;
    built_in(reader, "Float16")->sort = sort_float(&reader->store, 5, 11);
    built_in(reader, "Float32")->sort = sort_float(&reader->store, 8, 24);
    built_in(reader, "Float64")->sort = sort_float(&reader->store, 11, 53);
    built_in(reader, "Float128")->sort = sort_float(&reader->store, 15, 113);
    for (unsigned op = OP_TRUE; op < OP_COUNT; op++)
        built_in(reader, term_operators[op].name)->op = (uint16_t)op;
    for (const struct term_synonym *synonym = term_synonyms; synonym->name; synonym++)
        built_in(reader, synonym->name)->op = (uint16_t)synonym->op;
}

void term_reader_init(struct term_reader *reader)
{
    *reader = (struct term_reader){.changes = g_array_new(FALSE, FALSE, sizeof(struct change))};
    term_store_init(&reader->store);
    smt_symbols_init(&reader->names);
    reader_make_room(reader);
    mpq_init(reader->number);
    term_push(&reader->values, TERM_NONE);
    add_words(reader);
}

void term_reader_done(struct term_reader *reader)
{
    term_store_done(&reader->store);
    smt_symbols_done(&reader->names);
    g_free(reader->meanings);
    g_array_unref(reader->changes);
    term_stack_done(&reader->shadowed);
    term_stack_done(&reader->parameters);
    term_stack_done(&reader->values);
    term_stack_done(&reader->mentions);
    g_free(reader->frames);
    mpq_clear(reader->number);
}

void reader_start(struct term_reader *reader, char *text, uint32_t length)
{
    reader->lexer = smt_lexer_at(text, length, 0, 1);
    reader_recover(reader, 0);
}

void reader_recover(struct term_reader *reader, uint32_t at)
{
    reader_leave_signature(reader);
    reader->lexer.at = at;
    reader->failed = false;
    reader->depth = reader->parameters.count = 0;
}

struct reader_mark reader_mark(const struct term_reader *reader)
{
    return (struct reader_mark){term_store_mark(&reader->store), reader->names.count,
                                reader->changes->len, reader->mentions.count};
}

void reader_truncate(struct term_reader *reader, struct reader_mark mark)
{
    reader_leave_signature(reader);
    for (guint i = reader->changes->len; i-- > mark.changes;) {
        const struct change *change = &g_array_index(reader->changes, struct change, i);
        reader->meanings[change->name] = change->old;
    }
    g_array_set_size(reader->changes, mark.changes);
    reader->mentions.count = mark.mentions;
    smt_symbols_truncate(&reader->names, mark.names);
    term_store_truncate(&reader->store, mark.store);
}

struct meaning *reader_change(struct term_reader *reader, uint32_t name)
{
    g_array_append_vals(reader->changes, &(struct change){name, reader->meanings[name]}, 1);
    return &reader->meanings[name];
}

bool reader_sees(struct term_reader *reader, enum smt_token_kind kind)
{
    struct smt_lexer before = reader->lexer;
    bool seen = reader_next(reader).kind == kind;
    reader->lexer = before;
    return seen;
}

bool reader_closes(struct term_reader *reader)
{
    struct smt_lexer before = reader->lexer;
    enum smt_token_kind kind = reader_next(reader).kind;
    reader->failed |= kind >= SMT_END;
    if (kind != SMT_CLOSE)
        reader->lexer = before;
    return kind == SMT_CLOSE || reader->failed;
}

void reader_skip_rest(struct term_reader *reader)
{
    for (size_t depth = 1; depth && !reader->failed;) {
        enum smt_token_kind kind = reader_next(reader).kind;
        depth = depth + (kind == SMT_OPEN) - (kind == SMT_CLOSE);
        reader->failed |= kind >= SMT_END;
    }
}

bool reader_token_is(const struct term_reader *reader, struct smt_token token, const char *text)
{
    return token.length == strlen(text) &&
           memcmp(reader->lexer.text + token.start, text, token.length) == 0;
}

term_t reader_text(struct term_reader *reader, struct smt_token token)
{
    return term_make_text(&reader->store, reader->lexer.text + token.start, token.length);
}

uint32_t reader_numeral(const struct term_reader *reader, struct smt_token token)
{
    uint64_t number = token.kind == SMT_NUMBER ? 0 : UINT32_MAX;
    for (uint32_t i = 0; i < token.length && number < UINT32_MAX; i++) {
        char digit = reader->lexer.text[token.start + i];
        number = g_ascii_isdigit(digit) ? 10 * number + (uint64_t)(digit - '0') : UINT32_MAX;
    }
    return (uint32_t)MIN(number, UINT32_MAX);
}

static bool is_declared(const struct term_reader *reader, struct smt_token symbol)
{
    uint32_t name = smt_symbols_find(&reader->names, reader->lexer.text, symbol);
    const struct meaning *meaning = &reader->meanings[name];
    return name && (meaning->term || meaning->symbol || meaning->sort_symbol);
}

/* The tester of a constructor `c` may be written `is-c`, or `|is-c|`. */
static bool is_tester(const struct term_reader *reader, struct smt_token symbol)
{
    const char *text = reader->lexer.text + symbol.start;
    uint32_t bars = *text == '|';
    return symbol.length > 3 + bars && memcmp(text + bars, "is-", 3) == 0;
}

term_t reader_opaque_text(struct term_reader *reader, uint32_t start, uint32_t end)
{
    struct smt_lexer lexer = reader->lexer;
    lexer.at = start;
    for (struct smt_token token; lexer.at < end && (token = smt_lexer_next(&lexer)).kind < SMT_END;)
        reader->inexact +=
            token.kind == SMT_SYMBOL && (is_declared(reader, token) || is_tester(reader, token));
    reader->opaque++;
    return term_make_text(&reader->store, lexer.text + start, end - start);
}

term_t reader_make_opaque(struct term_reader *reader, uint32_t start, uint32_t end,
                          const term_t *operands, uint32_t count)
{
    return term_make_opaque(&reader->store, reader_opaque_text(reader, start, end), operands,
                            count);
}
