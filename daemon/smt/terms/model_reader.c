#include "smt/terms/model_reader.h"

#include "smt/terms/declarations.h"
#include "term/sort.h"
#include "term/typing.h"

struct reading {
    struct term_reader *reader;
    struct model *model;
    uint32_t own_symbols;    /* the symbols from this one on are the solver's helpers */
    term_t unknown;          /* an opaque term */
    unsigned values, strays; /* entries for declared symbols, and those that might have been */
    struct term_stack later; /* where the entries start that use a name from further on */
};

static term_t unknown_term(struct term_reader *reader)
{
    return term_make_opaque(&reader->store, term_make_text(&reader->store, "?", 1), NULL, 0);
}

void model_forget(struct term_reader *reader, struct model *model)
{
    term_t unknown = unknown_term(reader);
    model_clear(model);
    for (uint32_t symbol = reader->store.symbols->len; symbol-- > 1;)
        model_set_meaning(model, symbol, unknown);
}

/* Some solvers leave out the bars around a name such as |12|. */
static struct smt_token next_name(struct term_reader *reader)
{
    struct smt_token token = reader_next(reader);
    if (token.kind == SMT_NUMBER || token.kind == SMT_BITS || token.kind == SMT_KEYWORD)
        token.kind = SMT_SYMBOL;
    return token;
}

static struct meaning meaning_of(struct term_reader *reader, struct smt_token token)
{
    uint32_t name = reader_name(reader, token);
    return reader->meanings[name];
}

static bool is_declared(const struct term_reader *reader, uint32_t symbol)
{
    return term_symbol(&reader->store, symbol)->kind == SYMBOL_DECLARED;
}

/* An array may be given as a function. */
static term_t fitted(struct term_store *store, uint32_t symbol, struct term_symbol given,
                     term_t body)
{
    struct term_symbol wanted = *term_symbol(store, symbol);
    if (!wanted.arity)
        return given.arity && term_sort(store, body) != wanted.sort
                   ? TERM_NONE
                   : term_coerce(store, body, wanted.sort);
    return given.domain == wanted.domain && given.sort == wanted.sort ? body : TERM_NONE;
}

static void note_division(struct reading *r, struct smt_token name, struct term_symbol given,
                          term_t body)
{
    static const char *const names[MODEL_DIVISIONS] = {"/0", "div0", "mod0", "rem0"};
    for (size_t i = 0; i < MODEL_DIVISIONS; i++) {
        term_t sort = i == MODEL_DIVIDE ? SORT_REAL : SORT_INT;
        if (reader_token_is(r->reader, name, names[i]) && given.sort == sort &&
            given.domain == term_make_list(&r->reader->store, (term_t[]){sort, sort}, 2))
            r->model->by_zero[i] = body;
    }
}

/* After "(define-fun". Some solvers also list the script's own definitions. */
static void read_definition(struct reading *r)
{
    struct term_reader *reader = r->reader;
    struct smt_token name = next_name(reader);
    uint32_t symbol = meaning_of(reader, name).symbol;
    if (reader->failed || (symbol && !is_declared(reader, symbol)))
        return;
    if (symbol)
        model_set_meaning(r->model, symbol, r->unknown);
    struct term_symbol given = {.kind = SYMBOL_DECLARED};
    term_t body = reader_definition(reader, &given);
    /* A helper must not hide an operator. */
    if (!symbol && !reader->failed && !meaning_of(reader, name).op) {
        symbol = declarations_add((struct declaring){.reader = reader}, name, given);
        r->strays += !given.arity;
    }
    if (symbol >= r->own_symbols)
        note_division(r, name, given, body);
    body = symbol && body ? fitted(&reader->store, symbol, given, body) : TERM_NONE;
    if (symbol)
        model_set_meaning(r->model, symbol, body ? body : r->unknown);
    r->values += symbol && symbol < r->own_symbols;
}

/* Makes a name that the solver has chosen stand for an element. */
static term_t add_element(struct reading *r, struct smt_token name, term_t sort)
{
    term_t text = reader_text(r->reader, name);
    term_t element = model_element(r->model, &r->reader->store, sort, text);
    g_hash_table_insert(r->reader->elements, GUINT_TO_POINTER(text), GUINT_TO_POINTER(element));
    return element;
}

/* After "(declare-fun". */
static void read_element(struct reading *r)
{
    struct term_reader *reader = r->reader;
    struct smt_token name = reader_next(reader);
    reader_expect(reader, SMT_OPEN);
    reader_expect(reader, SMT_CLOSE);
    term_t sort = reader_sort(reader, reader_next(reader));
    if (term_op(&reader->store, sort) == OP_SORT_DECLARED)
        add_element(r, name, sort);
}

/* A name for a table that is given elsewhere. It gets its sort from where it is used. */
static uint32_t add_table(struct reading *r, struct smt_token name, term_t domain, term_t sort)
{
    struct term_reader *reader = r->reader;
    uint32_t symbol = meaning_of(reader, name).symbol;
    if (!symbol) {
        symbol =
            declarations_add((struct declaring){.reader = reader}, name,
                             (struct term_symbol){SYMBOL_DECLARED, .domain = domain, .sort = sort,
                                                  .arity = term_at(&reader->store, domain)->count});
        model_set_meaning(r->model, symbol, r->unknown);
    }
    const struct term_symbol *table = term_symbol(&reader->store, symbol);
    return symbol >= r->own_symbols && table->domain == domain && table->sort == sort ? symbol : 0;
}

static bool is_made_up(const struct term_reader *reader, struct smt_token token)
{
    return token.kind == SMT_SYMBOL && reader->lexer.text[token.start] == '@';
}

/* A value in an equation or a table, where a bare name may be an element or an array. */
static term_t read_value(struct reading *r, term_t sort)
{
    struct term_reader *reader = r->reader;
    struct term_store *store = &reader->store;
    struct smt_token token = reader_next(reader);
    term_t value;
    if (is_made_up(reader, token) && term_op(store, sort) == OP_SORT_DECLARED) {
        value = add_element(r, token, sort);
    } else if (is_made_up(reader, token) && term_op(store, sort) == OP_SORT_ARRAY) {
        term_t domain = term_make_list(store, &(term_t){term_operand(store, sort, 0)}, 1);
        uint32_t table = add_table(r, token, domain, term_operand(store, sort, 1));
        struct term shape = {.op = OP_AS_ARRAY, .sort = sort, .index[0] = table};
        value = table ? term_make(store, shape, NULL) : TERM_NONE;
    } else {
        value = term_coerce(store, reader_term(reader, token), sort);
    }
    return value ? value : r->unknown;
}

static term_t make_node(struct term_store *store, enum term_op op, term_t sort,
                        const term_t *operands, uint32_t count)
{
    return term_make(store, (struct term){.op = (uint16_t)op, .sort = sort, .count = count},
                     operands);
}

/* After "(=": a constant's value, or the name of a function's table. */
static void read_equation(struct reading *r)
{
    struct term_reader *reader = r->reader;
    uint32_t symbol = meaning_of(reader, next_name(reader)).symbol;
    r->strays += !symbol;
    if (!is_declared(reader, symbol))
        return;
    struct term_symbol wanted = *term_symbol(&reader->store, symbol);
    r->values++;
    model_set_meaning(r->model, symbol, r->unknown);
    if (!wanted.arity) {
        model_set_meaning(r->model, symbol, read_value(r, wanted.sort));
        return;
    }
    uint32_t table = add_table(r, reader_next(reader), wanted.domain, wanted.sort);
    if (!table)
        return;
    g_auto(term_stack_t) variables = {0};
    model_make_parameters(&reader->store, wanted.domain, &variables);
    struct term call = {
        .op = OP_APPLY, .sort = wanted.sort, .index[0] = table, .count = wanted.arity};
    term_t body = term_make(&reader->store, call, variables.items);
    model_set_meaning(r->model, symbol,
                      model_make_lambda(&reader->store, &variables, wanted.sort, body));
}

/* Reads "(f 1 2)" as the condition that the variables have those values. */
static term_t read_arguments(struct reading *r, const struct term_stack *variables)
{
    struct term_store *store = &r->reader->store;
    g_auto(term_stack_t) equations = {0};
    reader_expect(r->reader, SMT_OPEN);
    reader_expect(r->reader, SMT_SYMBOL);
    for (uint32_t i = 0; i < variables->count; i++) {
        term_t sides[] = {variables->items[i],
                          read_value(r, term_sort(store, variables->items[i]))};
        term_push(&equations, make_node(store, OP_EQUAL, SORT_BOOL, sides, 2));
    }
    reader_expect(r->reader, SMT_CLOSE);
    return equations.count == 1
               ? equations.items[0]
               : make_node(store, OP_AND, SORT_BOOL, equations.items, equations.count);
}

/* After "(function": NAME (type ...) (= (NAME ARGUMENT ...) VALUE) ... (default VALUE). */
static void read_table(struct reading *r)
{
    struct term_reader *reader = r->reader;
    struct term_store *store = &reader->store;
    uint32_t symbol = meaning_of(reader, reader_next(reader)).symbol;
    struct term_symbol table = *term_symbol(store, symbol);
    if (symbol < r->own_symbols || !table.arity) {
        reader->opaque++;
        return;
    }
    g_auto(term_stack_t) variables = {0};
    g_auto(term_stack_t) rows = {0};
    model_make_parameters(store, table.domain, &variables);
    term_t body = r->unknown;
    while (reader_sees(reader, SMT_OPEN)) {
        reader_expect(reader, SMT_OPEN);
        struct smt_token head = reader_next(reader);
        if (reader_token_is(reader, head, "=")) {
            term_push(&rows, read_arguments(r, &variables));
            term_push(&rows, read_value(r, table.sort));
        } else if (reader_token_is(reader, head, "default")) {
            body = read_value(r, table.sort);
        }
        reader_skip_rest(reader);
    }
    for (uint32_t i = rows.count; i > 0; i -= 2)
        body = make_node(store, OP_ITE, table.sort,
                         (term_t[]){rows.items[i - 2], rows.items[i - 1], body}, 3);
    if (!reader->failed)
        model_set_meaning(r->model, symbol, model_make_lambda(store, &variables, table.sort, body));
}

/* After its opening parenthesis, up to and with its close. */
static void read_entry(struct reading *r)
{
    struct term_reader *reader = r->reader;
    uint32_t start = reader->lexer.at;
    unsigned opaque = reader->opaque;
    struct smt_token head = reader_next(reader);
    if (reader_token_is(reader, head, "define-fun"))
        read_definition(r);
    else if (reader_token_is(reader, head, "declare-fun"))
        read_element(r);
    else if (reader_token_is(reader, head, "="))
        read_equation(r);
    else if (reader_token_is(reader, head, "function"))
        read_table(r);
    else if (!reader_token_is(reader, head, "forall")) /* which lists a sort's elements */
        r->strays++;
    r->strays += reader->failed;
    if (reader->failed || head.kind != SMT_SYMBOL)
        reader_recover(reader, start);
    reader_skip_rest(reader);
    if (reader->opaque != opaque)
        term_push(&r->later, start);
}

/* Reads "(" or "(model" if the entries are in a list, and returns whether they are. */
static bool open_model(struct term_reader *reader)
{
    reader_expect(reader, SMT_OPEN);
    if (!reader_sees(reader, SMT_SYMBOL) || reader_token_is(reader, reader_next(reader), "model"))
        return !reader->failed;
    reader_recover(reader, 0);
    return false;
}

bool model_read(struct term_reader *reader, char *text, uint32_t length, bool rounds,
                struct model *model, GHashTable *elements)
{
    struct reading r = {reader, model, reader->store.symbols->len, .unknown = unknown_term(reader)};
    reader_start(reader, text, length);
    reader->model = model;
    reader->elements = elements;
    reader->rounds = rounds;
    bool is_list = length && open_model(reader);
    struct smt_token token;
    while ((token = reader_next(reader)).kind == SMT_OPEN)
        read_entry(&r);
    bool is_model = !reader->failed && token.kind == (is_list ? SMT_CLOSE : SMT_END);
    model->is_complete = r.values && !r.strays;

    for (uint32_t i = 0, count = r.later.count; is_model && i < count; i++) {
        reader_recover(reader, r.later.items[i]);
        read_entry(&r);
    }
    term_stack_done(&r.later);
    reader->model = NULL;
    reader->elements = NULL;
    reader->rounds = false;
    return is_model;
}
