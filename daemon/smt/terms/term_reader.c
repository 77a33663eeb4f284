#include "smt/terms/reader_internal.h"

#include "term/regex.h"
#include "term/sort.h"
#include "term/typing.h"

/* What heads a list, or stands alone: a name, perhaps with indices and a sort. */
struct identifier {
    struct smt_token token; /* of the name */
    uint32_t name;
    uint32_t start, end; /* of all of it in the text */
    uint32_t index[2];
    uint32_t indices;
    struct smt_token first_index;
    term_t sort;
};

enum frame_kind {
    APPLYING,
    BINDING, /* a let's names and terms wait among the values, since they are bound all at once */
    IN_LET,
    IN_BINDER, /* its variables are among the values */
    ANNOTATED, /* its term and its patterns are among the values */
    IN_PATTERN,
    MATCHING, /* what it matches, and then each case's test and term, are among the values */
};

/* An open list that waits for a term. */
struct reader_frame {
    enum frame_kind kind;
    uint32_t values, shadowed; /* how high those stacks were when it opened */
    term_t scope;              /* the reader's, then */
    struct identifier head;
};

static inline void bind(struct term_reader *reader, uint32_t name, term_t term)
{
    term_push(&reader->shadowed, name);
    term_push(&reader->shadowed, reader->meanings[name].term);
    reader->meanings[name].term = term;
}

static inline void unbind(struct term_reader *reader, uint32_t height)
{
    for (; reader->shadowed.count > height; reader->shadowed.count -= 2) {
        const uint32_t *pair = reader->shadowed.items + reader->shadowed.count - 2;
        reader->meanings[pair[0]].term = pair[1];
    }
}

static inline enum reader_form form_of(const struct term_reader *reader, uint32_t name)
{
    const struct meaning *meaning = &reader->meanings[name];
    return meaning->symbol ? FORM_NONE : (enum reader_form)meaning->form;
}

/* After "(_". An index may be a list, as in (_ map (f (Int) Int)). */
static void read_indices(struct term_reader *reader, struct identifier *id)
{
    id->token = reader_next(reader);
    id->name = reader_name(reader, id->token);
    for (struct smt_token token; (token = reader_next(reader)).kind != SMT_CLOSE; id->indices++) {
        if (token.kind == SMT_OPEN) {
            token = reader_next(reader);
            if (token.kind == SMT_OPEN)
                reader_skip_rest(reader);
            if (token.kind != SMT_CLOSE)
                reader_skip_rest(reader);
        }
        if (token.kind >= SMT_END)
            break;
        id->first_index = id->indices ? id->first_index : token;
        id->index[MIN(id->indices, 1)] = reader_numeral(reader, token);
    }
    reader->failed |= !id->indices;
}

/* After "(_" or "(as". */
static void read_identifier(struct term_reader *reader, struct identifier *id,
                            enum reader_form form)
{
    if (form == FORM_INDEXED) {
        read_indices(reader, id);
    } else {
        id->token = reader_next(reader);
        if (id->token.kind == SMT_OPEN) {
            reader->failed |= !reader_token_is(reader, reader_next(reader), "_");
            read_indices(reader, id);
        } else {
            id->name = reader_name(reader, id->token);
        }
        id->sort = reader_sort(reader, reader_next(reader));
        reader_expect(reader, SMT_CLOSE);
    }
    id->end = reader->lexer.at;
}

static uint32_t symbol_named(struct term_reader *reader, struct smt_token token)
{
    uint32_t name = token.kind == SMT_SYMBOL ? reader_name(reader, token) : 0;
    return reader->meanings[name].symbol;
}

static term_t apply_tester(struct term_reader *reader, struct smt_token constructor,
                           struct term_application a)
{
    uint32_t symbol = symbol_named(reader, constructor);
    return symbol && a.count == 1 ? term_apply_tester(&reader->store, symbol, a.operands[0])
                                  : TERM_NONE;
}

static term_t as_array(struct term_reader *reader, uint32_t symbol)
{
    struct term_store *store = &reader->store;
    const struct term_symbol *function = term_symbol(store, symbol);
    if (function->kind < SYMBOL_DECLARED || function->arity != 1)
        return TERM_NONE;
    term_t sort = sort_array(store, term_operand(store, function->domain, 0), function->sort);
    struct term shape = {.op = OP_AS_ARRAY, .sort = sort, .index[0] = symbol};
    return sort ? term_make(store, shape, NULL) : TERM_NONE;
}

static term_t character_of(struct term_reader *reader, struct smt_token token)
{
    term_t code = token.kind == SMT_BITS ? reader_literal(reader, token) : TERM_NONE;
    mpz_t view;
    if (!code || mpz_cmp_ui(term_number(&reader->store, code, view), STRING_MAX_CHARACTER) > 0)
        return TERM_NONE;
    return term_make_string(&reader->store, &(uint32_t){(uint32_t)mpz_get_ui(view)}, 1);
}

/* The indexed identifiers that are no operators. */
static term_t apply_indexed(struct term_reader *reader, const struct identifier *id,
                            struct term_application a)
{
    if (id->indices != 1)
        return TERM_NONE;
    if (a.count)
        return reader_token_is(reader, id->token, "is") ? apply_tester(reader, id->first_index, a)
                                                        : TERM_NONE;
    if (id->first_index.kind == SMT_NUMBER)
        return reader_decimal_bits(reader, id->token, id->index[0]);
    if (reader_token_is(reader, id->token, "as-array"))
        return as_array(reader, symbol_named(reader, id->first_index));
    return reader_token_is(reader, id->token, "char") ? character_of(reader, id->first_index)
                                                      : TERM_NONE;
}

/* A solver writes an element as (as NAME SORT), or as SORT!val!N. */
static term_t element_of(struct term_reader *reader, const struct identifier *id)
{
    term_t name = reader_text(reader, id->token);
    term_t known = GPOINTER_TO_UINT(g_hash_table_lookup(reader->elements, GUINT_TO_POINTER(name)));
    reader->elements_read += known != TERM_NONE;
    if ((known && (!id->sort || id->sort == term_sort(&reader->store, known))) || !reader->model)
        return known;
    const char *text = reader->lexer.text + id->token.start;
    const char *mark = id->sort ? NULL : g_strrstr_len(text, id->token.length, "!val!");
    struct smt_token sort_name = {SMT_SYMBOL, id->token.start, mark ? (uint32_t)(mark - text) : 0};
    term_t sort =
        mark
            ? reader->meanings[smt_symbols_find(&reader->names, reader->lexer.text, sort_name)].sort
            : id->sort;
    if (term_op(&reader->store, sort) != OP_SORT_DECLARED)
        return TERM_NONE;
    known = model_element(reader->model, &reader->store, sort, name);
    g_hash_table_insert(reader->elements, GUINT_TO_POINTER(name), GUINT_TO_POINTER(known));
    return known;
}

/* For a name that nothing has declared: is-C, -3, or an element. */
static term_t apply_undeclared(struct term_reader *reader, const struct identifier *id,
                               struct term_application a)
{
    struct smt_token token = id->token;
    const char *text = reader->lexer.text + token.start;
    if (token.length > 3 && memcmp(text, "is-", 3) == 0 && a.count)
        return apply_tester(reader,
                            (struct smt_token){SMT_SYMBOL, token.start + 3, token.length - 3}, a);
    if (a.count)
        return TERM_NONE;
    if (token.length < 2 || *text != '-' || !g_ascii_isdigit(text[1]))
        return reader->elements ? element_of(reader, id) : TERM_NONE;
    term_t magnitude =
        reader_literal(reader, (struct smt_token){SMT_NUMBER, token.start + 1, token.length - 1});
    a = (struct term_application){.operands = &magnitude, .count = 1};
    return magnitude ? term_apply(&reader->store, OP_SUBTRACT, a) : TERM_NONE;
}

/* The older way to write a loop has its bounds as operands. */
static term_t apply_loop(struct term_reader *reader, struct term_application a)
{
    for (uint32_t i = 0; i < 2; i++) {
        mpz_t view;
        term_t bound = a.operands[i + 1];
        if (term_op(&reader->store, bound) != OP_NUMBER ||
            !mpz_fits_ushort_p(term_number(&reader->store, bound, view)))
            return TERM_NONE;
        a.index[i] = (uint32_t)mpz_get_ui(view);
    }
    a.count = 1;
    return term_apply(&reader->store, OP_RE_LOOP, a);
}

/* Applies the identifier to the values from `base` on, and takes them off. What the script has
 * declared comes before what is built in. */
static term_t apply(struct term_reader *reader, const struct identifier *id, uint32_t base)
{
    struct meaning meaning = reader->meanings[id->name];
    struct term_application a = {{id->index[0], id->index[1]},
                                 id->sort,
                                 reader->values.items + base,
                                 reader->values.count - base};
    reader->values.count = base;
    term_t term = TERM_NONE;
    if (!id->indices && meaning.term && !a.count)
        term = term_coerce(&reader->store, meaning.term, id->sort);
    else if (!id->indices && meaning.symbol)
        term = term_apply_symbol(&reader->store, meaning.symbol, a);
    if (!term && meaning.op >= OP_TRUE && term_operators[meaning.op].indices == id->indices &&
        a.index[0] != UINT32_MAX && a.index[1] != UINT32_MAX)
        term = term_apply(&reader->store, (enum term_op)meaning.op, a);
    else if (!term && id->indices)
        term = apply_indexed(reader, id, a);
    else if (!term && meaning.op == OP_RE_LOOP && a.count == 3)
        term = apply_loop(reader, a);
    else if (!term && !meaning.term && !meaning.symbol)
        term = apply_undeclared(reader, id, a);
    return term ? term : reader_make_opaque(reader, id->start, id->end, a.operands, a.count);
}

static inline struct reader_frame *top(const struct term_reader *reader)
{
    return &reader->frames[reader->depth - 1];
}

static inline struct reader_frame *push_frame(struct term_reader *reader, enum frame_kind kind)
{
    if (G_UNLIKELY(reader->depth == reader->frame_room)) {
        reader->frame_room += reader->frame_room / 2 + 32;
        reader->frames = g_renew(struct reader_frame, reader->frames, reader->frame_room);
    }
    struct reader_frame *frame = &reader->frames[reader->depth++];
    frame->kind = kind;
    frame->values = reader->values.count;
    frame->shadowed = reader->shadowed.count;
    frame->scope = reader->scope;
    return frame;
}

/* Reads "((x Int) ...)", binds the variables, and leaves them among the values. */
static void bind_variables(struct term_reader *reader)
{
    term_t first = TERM_NONE;
    reader_expect(reader, SMT_OPEN);
    struct smt_token token;
    while ((token = reader_next(reader)).kind == SMT_OPEN) {
        token = reader_next(reader);
        uint32_t name = reader_name(reader, token);
        term_t text = reader_text(reader, token), sort = reader_sort(reader, reader_next(reader));
        reader_expect(reader, SMT_CLOSE);
        term_t variable = term_make_variable(&reader->store, text, sort, first);
        reader->scope = first = first ? first : variable;
        bind(reader, name, variable);
        term_push(&reader->values, variable);
    }
    reader->failed |= token.kind != SMT_CLOSE;
}

/* Over the values from `base` on. */
static term_t make_binder(struct term_reader *reader, enum term_op op, uint32_t base, term_t body,
                          term_t scope)
{
    struct term_store *store = &reader->store;
    term_push(&reader->values, body);
    struct term shape = {.op = (uint16_t)op,
                         .sort = SORT_BOOL,
                         .count = reader->values.count - base,
                         .scope = scope};
    if (op == OP_LAMBDA)
        shape.sort = shape.count > 2
                         ? TERM_NONE
                         : sort_array(store, term_sort(store, reader->values.items[base]),
                                      term_sort(store, body));
    reader->values.count = base;
    return term_make(store, shape, reader->values.items + base);
}

static void next_binding(struct term_reader *reader)
{
    struct smt_token token = reader_next(reader);
    if (token.kind == SMT_OPEN) {
        term_push(&reader->values, reader_name(reader, reader_next(reader)));
        return;
    }
    reader->failed |= token.kind != SMT_CLOSE;
    struct reader_frame *frame = top(reader);
    frame->kind = IN_LET;
    for (uint32_t i = frame->values; i + 1 < reader->values.count; i += 2)
        bind(reader, reader->values.items[i], reader->values.items[i + 1]);
    reader->values.count = frame->values;
}

static inline struct identifier plain_identifier(struct term_reader *reader, struct smt_token token)
{
    return (struct identifier){token, reader_name(reader, token), reader_start_of(reader, token),
                               .end = reader->lexer.at};
}

/* After an opening parenthesis. Gives none unless the list is a whole identifier. */
static term_t open_list(struct term_reader *reader, uint32_t start)
{
    static const enum frame_kind kinds[] = {[FORM_NONE] = APPLYING,
                                            [FORM_LET] = BINDING,
                                            [FORM_BINDER] = IN_BINDER,
                                            [FORM_MATCH] = MATCHING,
                                            [FORM_ANNOTATION] = ANNOTATED};
    struct smt_token token = reader_next(reader);
    bool is_head = token.kind == SMT_OPEN;
    struct identifier id = plain_identifier(reader, is_head ? reader_next(reader) : token);
    enum reader_form form = form_of(reader, id.name);
    reader->failed |= is_head && form < FORM_INDEXED;
    if (form >= FORM_INDEXED) {
        id.start = is_head ? token.start : start;
        read_identifier(reader, &id, form);
        if (!is_head)
            return reader->failed ? TERM_NONE : apply(reader, &id, reader->values.count);
        form = FORM_NONE;
    }
    struct reader_frame *frame = push_frame(reader, kinds[form]);
    frame->head = id;
    if (form == FORM_BINDER) {
        bind_variables(reader);
        reader->failed |= reader->values.count == frame->values;
    } else if (form == FORM_LET) {
        reader_expect(reader, SMT_OPEN);
        next_binding(reader);
    }
    return TERM_NONE;
}

static void name_term(struct term_reader *reader, struct smt_token token, term_t term)
{
    uint32_t name = reader_name(reader, token);
    const struct meaning *known = &reader->meanings[name];
    if (reader->failed || known->term || known->symbol || term_at(&reader->store, term)->scope) {
        reader->inexact++; /* a solver gives the name a meaning, or an error */
        return;
    }
    struct term_symbol symbol = {SYMBOL_DEFINED, reader_text(reader, token),
                                 .sort = term_sort(&reader->store, term), .body = term};
    struct meaning *meaning = reader_change(reader, name);
    meaning->symbol = term_add_symbol(&reader->store, symbol);
    meaning->term = term;
}

/* Whether an attribute is known to leave the meaning of its term as it is. */
static bool only_annotates(const struct term_reader *reader, struct smt_token keyword)
{
    static const char *const keywords[] = {":pattern", ":qid",        ":skolemid", ":named",
                                           ":weight",  ":no-pattern", ":lblpos",   ":lblneg"};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (reader_token_is(reader, keyword, keywords[i]))
            return true;
    return false;
}

/* The graph leaves this list out, but a solver needs the declarations of its names. */
static void skip_attribute(struct term_reader *reader)
{
    for (size_t depth = 1; depth && !reader->failed;) {
        struct smt_token token = reader_next(reader);
        depth = depth + (token.kind == SMT_OPEN) - (token.kind == SMT_CLOSE);
        reader->failed |= token.kind >= SMT_END;
        symbol_named(reader, token);
    }
}

/* Reads attributes up to a pattern, or else to the end, and then returns the annotated term. */
static term_t next_attribute(struct term_reader *reader)
{
    uint32_t base = top(reader)->values;
    for (struct smt_token token, before = {0};
         !reader->failed && (token = reader_next(reader)).kind != SMT_CLOSE; before = token) {
        reader->failed |= token.kind >= SMT_END;
        if (token.kind == SMT_OPEN && reader_token_is(reader, before, ":pattern")) {
            push_frame(reader, IN_PATTERN);
            return TERM_NONE;
        }
        if (token.kind == SMT_OPEN)
            skip_attribute(reader);
        else if (token.kind == SMT_KEYWORD)
            reader->inexact += !only_annotates(reader, token);
        else if (token.kind == SMT_SYMBOL && reader_token_is(reader, before, ":named"))
            name_term(reader, token, reader->values.items[base]);
        else if (reader_token_is(reader, before, ":no-pattern"))
            symbol_named(reader, token);
    }
    term_t *parts = reader->values.items + base;
    struct term shape = {.op = OP_PATTERNS,
                         .sort = term_sort(&reader->store, parts[0]),
                         .count = reader->values.count - base};
    reader->values.count = base;
    reader->depth--;
    return shape.count == 1 ? parts[0] : term_make(&reader->store, shape, parts);
}

/* Binds the names of a case's pattern, and returns the test for that case. */
static term_t read_pattern(struct term_reader *reader, term_t matched)
{
    struct term_store *store = &reader->store;
    struct smt_token token = reader_next(reader);
    bool is_list = token.kind == SMT_OPEN;
    uint32_t name = reader_name(reader, is_list ? reader_next(reader) : token);
    uint32_t symbol = reader->meanings[name].symbol;
    term_t test = symbol ? term_apply_tester(store, symbol, matched) : TERM_NONE;
    uint32_t arity = test ? term_symbol(store, symbol)->arity : 0;
    if (!is_list && (!test || arity)) {
        bind(reader, name, matched);
        return TERM_TRUE;
    }
    for (uint32_t i = 1; i <= arity; i++) {
        term_t field = term_apply_symbol(
            store, symbol + i, (struct term_application){.operands = &matched, .count = 1});
        reader->failed |= !field;
        bind(reader, reader_name(reader, reader_next(reader)), field);
    }
    if (is_list)
        reader_expect(reader, SMT_CLOSE);
    reader->failed |= !test;
    return test;
}

/* The cases cover all values, so the last needs no test. */
static term_t join_cases(struct term_reader *reader, uint32_t base)
{
    const term_t *items = reader->values.items;
    term_t result = items[reader->values.count - 1];
    for (uint32_t at = reader->values.count - 2; result && at > base + 1; at -= 2) {
        term_t operands[] = {items[at - 2], items[at - 1], result};
        result = term_apply(&reader->store, OP_ITE,
                            (struct term_application){.operands = operands, .count = 3});
    }
    reader->failed |= !result;
    reader->values.count = base;
    reader->depth--;
    return result;
}

static term_t next_case(struct term_reader *reader, term_t term)
{
    uint32_t base = top(reader)->values;
    reader_expect(reader, reader->values.count == base ? SMT_OPEN : SMT_CLOSE);
    unbind(reader, top(reader)->shadowed);
    term_push(&reader->values, term);
    term_t matched = reader->values.items[base];
    reader->failed |=
        term_op(&reader->store, term_sort(&reader->store, matched)) != OP_SORT_DATATYPE;
    struct smt_token token = reader_next(reader);
    if (token.kind == SMT_OPEN) {
        term_push(&reader->values, read_pattern(reader, matched));
        return TERM_NONE;
    }
    reader->failed |= token.kind != SMT_CLOSE || reader->values.count == base + 1;
    reader_expect(reader, SMT_CLOSE);
    return reader->failed ? TERM_NONE : join_cases(reader, base);
}

/* Gives a term to the innermost list. Returns that list's own term if this completes it. */
static inline term_t deliver(struct term_reader *reader, term_t term)
{
    const struct reader_frame *frame = top(reader);
    if (frame->kind == MATCHING)
        return next_case(reader, term);
    if (frame->kind == IN_LET || frame->kind == IN_BINDER) {
        reader_expect(reader, SMT_CLOSE);
        unbind(reader, frame->shadowed);
        reader->scope = frame->scope;
        reader->depth--;
        enum term_op op = (enum term_op)reader->meanings[frame->head.name].op;
        return frame->kind == IN_LET ? term
                                     : make_binder(reader, op, frame->values, term, frame->scope);
    }
    term_push(&reader->values, term);
    if (frame->kind == BINDING) {
        reader_expect(reader, SMT_CLOSE);
        next_binding(reader);
    }
    return frame->kind == ANNOTATED ? next_attribute(reader) : TERM_NONE;
}

static term_t close_list(struct term_reader *reader)
{
    if (!reader->depth || (top(reader)->kind != APPLYING && top(reader)->kind != IN_PATTERN)) {
        reader->failed = true;
        return TERM_NONE;
    }
    const struct reader_frame *frame = &reader->frames[--reader->depth];
    if (frame->kind == APPLYING)
        return apply(reader, &frame->head, frame->values);
    uint32_t count = reader->values.count - frame->values;
    reader->values.count = frame->values;
    return term_make_list(&reader->store, reader->values.items + frame->values, count);
}

static inline term_t read_atom(struct term_reader *reader, struct smt_token token)
{
    if (token.kind == SMT_SYMBOL) {
        uint32_t name = reader_name(reader, token);
        if (reader->meanings[name].term)
            return reader->meanings[name].term;
        struct identifier id = {token, name, reader_start_of(reader, token),
                                .end = reader->lexer.at};
        return apply(reader, &id, reader->values.count);
    }
    reader->failed |= token.kind == SMT_KEYWORD || token.kind >= SMT_END;
    term_t literal = reader->failed ? TERM_NONE : reader_literal(reader, token);
    return literal ? literal
                   : reader_make_opaque(reader, token.start, token.start + token.length, NULL, 0);
}

term_t reader_term(struct term_reader *reader, struct smt_token token)
{
    for (;; token = reader_next(reader)) {
        term_t term = token.kind == SMT_OPEN    ? open_list(reader, token.start)
                      : token.kind == SMT_CLOSE ? close_list(reader)
                                                : read_atom(reader, token);
        while (term && reader->depth && !reader->failed)
            term = deliver(reader, term);
        if (reader->failed || term)
            return reader->failed ? TERM_NONE : term;
    }
}

void reader_signature(struct term_reader *reader, struct term_symbol *symbol)
{
    bind_variables(reader);
    symbol->arity = reader->values.count;
    for (uint32_t i = 0; i < symbol->arity; i++)
        term_push(&reader->values, term_sort(&reader->store, reader->values.items[i]));
    symbol->domain =
        term_make_list(&reader->store, reader->values.items + symbol->arity, symbol->arity);
    reader->values.count = symbol->arity;
    symbol->sort = reader_sort(reader, reader_next(reader));
}

void reader_leave_signature(struct term_reader *reader)
{
    unbind(reader, 0);
    reader->values.count = 0;
    reader->scope = TERM_NONE;
}

term_t reader_body(struct term_reader *reader, const struct term_symbol *symbol)
{
    term_t body =
        term_coerce(&reader->store, reader_term(reader, reader_next(reader)), symbol->sort);
    if (body && symbol->arity)
        body = make_binder(reader, OP_LAMBDA, 0, body, TERM_NONE);
    reader_leave_signature(reader);
    return body;
}

term_t reader_definition(struct term_reader *reader, struct term_symbol *symbol)
{
    reader_signature(reader, symbol);
    return reader_body(reader, symbol);
}
