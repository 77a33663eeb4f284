#include "smt/terms/declarations.h"

#include "term/sort.h"
#include "term/typing.h"

uint32_t declarations_add(struct declaring declaring, struct smt_token name,
                          struct term_symbol symbol)
{
    struct term_reader *reader = declaring.reader;
    struct term_store *store = &reader->store;
    struct meaning *meaning = reader_change(reader, reader_name(reader, name));
    bool is_sort = symbol.kind <= SYMBOL_DATATYPE;
    reader->failed |=
        (is_sort ? meaning->sort_symbol : meaning->symbol) >= MAX(declaring.replaceable, 1);
    if (reader->failed)
        return 0;
    symbol.name = reader_text(reader, name);
    uint32_t index = term_add_symbol(store, symbol);
    if (is_sort) {
        enum term_op op = symbol.kind == SYMBOL_SORT ? OP_SORT_DECLARED : OP_SORT_DATATYPE;
        meaning->sort_symbol = index;
        meaning->sort = symbol.arity ? TERM_NONE
                        : symbol.kind == SYMBOL_SORT_DEFINITION
                            ? symbol.sort
                            : sort_make(store, op, index, NULL, 0);
    } else {
        meaning->symbol = index;
        meaning->term = symbol.arity || symbol.kind < SYMBOL_DECLARED ? TERM_NONE
                        : symbol.kind == SYMBOL_DEFINED && term_sort(store, symbol.body)
                            ? symbol.body
                            : term_apply_symbol(store, index, (struct term_application){0});
    }
    return index;
}

static void read_declaration(struct declaring declaring, bool has_list)
{
    struct term_reader *reader = declaring.reader;
    struct smt_token name = reader_next(reader), token;
    if (has_list)
        reader_expect(reader, SMT_OPEN);
    while (has_list && !reader->failed && (token = reader_next(reader)).kind != SMT_CLOSE)
        term_push(&reader->values, reader_sort(reader, token));
    struct term_symbol symbol = {SYMBOL_DECLARED, .arity = reader->values.count};
    symbol.domain = term_make_list(&reader->store, reader->values.items, symbol.arity);
    reader->values.count = 0;
    symbol.sort = reader_sort(reader, reader_next(reader));
    declarations_add(declaring, name, symbol);
}

static void read_definition(struct declaring declaring, bool has_list)
{
    struct term_reader *reader = declaring.reader;
    struct smt_token name = reader_next(reader);
    struct term_symbol symbol = {.kind = SYMBOL_DEFINED};
    if (has_list)
        reader_signature(reader, &symbol);
    else
        symbol.sort = reader_sort(reader, reader_next(reader));
    symbol.body = reader_body(reader, &symbol);
    reader->failed |= !symbol.body;
    declarations_add(declaring, name, symbol);
}

/* Declares a recursive function. Returns where its parameters are in the text. */
static uint32_t read_recursive_signature(struct declaring declaring)
{
    struct term_reader *reader = declaring.reader;
    struct smt_token name = reader_next(reader);
    uint32_t at = reader->lexer.at;
    struct term_symbol symbol = {.kind = SYMBOL_RECURSIVE};
    reader_signature(reader, &symbol);
    reader_leave_signature(reader);
    declarations_add(declaring, name, symbol);
    return at;
}

/* The parameters are read a second time, to bind them. */
static void read_recursive_body(struct term_reader *reader, uint32_t index, uint32_t parameters_at)
{
    struct smt_lexer at_body = reader->lexer;
    struct term_symbol symbol;
    reader->lexer.at = parameters_at;
    reader_signature(reader, &symbol);
    reader->lexer = at_body;
    term_t body = reader_body(reader, &symbol);
    reader->failed |= !body;
    if (!reader->failed)
        term_symbol(&reader->store, index)->body = body;
}

static uint32_t read_recursive_group(struct declaring declaring)
{
    struct term_reader *reader = declaring.reader;
    uint32_t first = reader->store.symbols->len;
    g_auto(term_stack_t) places = {0};
    reader_expect(reader, SMT_OPEN);
    while (!reader_closes(reader)) {
        reader_expect(reader, SMT_OPEN);
        term_push(&places, read_recursive_signature(declaring));
        reader_expect(reader, SMT_CLOSE);
    }
    reader_expect(reader, SMT_OPEN);
    for (uint32_t i = 0; i < places.count; i++)
        read_recursive_body(reader, first + i, places.items[i]);
    reader_expect(reader, SMT_CLOSE);
    return places.count;
}

uint32_t declarations_read_functions(struct declaring declaring, enum smt_command_kind kind)
{
    uint32_t first = declaring.reader->store.symbols->len;
    if (kind == SMT_DEFINE_FUNS_REC)
        return read_recursive_group(declaring);
    if (kind == SMT_DEFINE_FUN_REC)
        read_recursive_body(declaring.reader, first, read_recursive_signature(declaring));
    else if (kind == SMT_DEFINE_FUN || kind == SMT_DEFINE_CONST)
        read_definition(declaring, kind == SMT_DEFINE_FUN);
    else
        read_declaration(declaring, kind == SMT_DECLARE_FUN);
    return 1;
}

/* After the opening of a list of names. */
static void read_parameters(struct term_reader *reader)
{
    for (reader->parameters.count = 0; !reader_closes(reader);) {
        reader->failed |= reader->parameters.count == SORT_MAX_PARAMETERS;
        term_push(&reader->parameters, reader_name(reader, reader_next(reader)));
    }
}

/* The datatype over its own parameters. */
static term_t generic_sort(struct term_reader *reader, uint32_t datatype)
{
    term_t parameters[SORT_MAX_PARAMETERS];
    uint32_t count = term_symbol(&reader->store, datatype)->arity;
    reader->failed |= count != reader->parameters.count;
    for (uint32_t i = 0; !reader->failed && i < count; i++)
        parameters[i] = sort_parameter(&reader->store, i);
    return reader->failed
               ? TERM_NONE
               : sort_make(&reader->store, OP_SORT_DATATYPE, datatype, parameters, count);
}

/* In the older syntax, a constructor without fields is a bare name. */
static void read_constructor(struct declaring declaring, term_t sort)
{
    struct term_reader *reader = declaring.reader;
    struct term_store *store = &reader->store;
    struct smt_token token = reader_next(reader);
    bool is_list = token.kind == SMT_OPEN;
    uint32_t constructor = declarations_add(declaring, is_list ? reader_next(reader) : token,
                                            (struct term_symbol){SYMBOL_CONSTRUCTOR, .sort = sort});
    struct term_symbol field = {SYMBOL_FIELD, .arity = 1, .domain = term_make_list(store, &sort, 1),
                                .constructor = constructor};
    while (is_list && !reader_closes(reader)) {
        reader_expect(reader, SMT_OPEN);
        token = reader_next(reader);
        field.sort = reader_sort(reader, reader_next(reader));
        reader_expect(reader, SMT_CLOSE);
        declarations_add(declaring, token, field);
        term_push(&reader->values, field.sort);
    }
    if (!reader->failed) {
        term_t domain = term_make_list(store, reader->values.items, reader->values.count);
        term_symbol(store, constructor)->domain = domain;
        term_symbol(store, constructor)->arity = reader->values.count;
    }
    reader->values.count = 0;
}

/* Up to and with the close of their list. */
static void read_constructors(struct declaring declaring, uint32_t datatype)
{
    struct term_reader *reader = declaring.reader;
    term_t sort = generic_sort(reader, datatype);
    uint32_t first = reader->store.symbols->len, count = 0;
    for (; !reader_closes(reader); count++)
        read_constructor(declaring, sort);
    if (reader->failed)
        return;
    term_symbol(&reader->store, datatype)->constructor = first;
    term_symbol(&reader->store, datatype)->constructors = count;
}

/* Reads "(" or "(par (T ...) (", and returns whether it was the second. */
static bool open_datatype(struct term_reader *reader)
{
    reader->parameters.count = 0;
    reader_expect(reader, SMT_OPEN);
    struct smt_lexer before = reader->lexer;
    if (!reader_token_is(reader, reader_next(reader), "par")) {
        reader->lexer = before;
        return false;
    }
    reader_expect(reader, SMT_OPEN);
    read_parameters(reader);
    reader_expect(reader, SMT_OPEN);
    return true;
}

static uint32_t add_datatype(struct declaring declaring, struct smt_token name, uint32_t arity)
{
    return declarations_add(declaring, name, (struct term_symbol){SYMBOL_DATATYPE, .arity = arity});
}

/* With no `datatype`, it is declared here under `name`. */
static void read_datatype(struct declaring declaring, uint32_t datatype, struct smt_token name)
{
    struct term_reader *reader = declaring.reader;
    bool has_parameters = open_datatype(reader);
    read_constructors(
        declaring, datatype ? datatype : add_datatype(declaring, name, reader->parameters.count));
    if (has_parameters)
        reader_expect(reader, SMT_CLOSE);
}

/* (T ...) ((Name constructor ...) ...), after its first parenthesis. */
static void read_older_datatypes(struct declaring declaring)
{
    struct term_reader *reader = declaring.reader;
    uint32_t first = reader->store.symbols->len, count = 0;
    read_parameters(reader);
    reader_expect(reader, SMT_OPEN);
    struct smt_lexer at_first = reader->lexer;
    for (; !reader_closes(reader); count++) {
        reader_expect(reader, SMT_OPEN);
        add_datatype(declaring, reader_next(reader), reader->parameters.count);
        reader_skip_rest(reader);
    }
    reader->lexer = at_first;
    for (uint32_t i = 0; i < count && !reader->failed; i++) {
        reader_expect(reader, SMT_OPEN);
        reader_expect(reader, SMT_SYMBOL);
        read_constructors(declaring, first + i);
    }
    reader_expect(reader, SMT_CLOSE);
}

static void read_datatypes(struct declaring declaring)
{
    struct term_reader *reader = declaring.reader;
    uint32_t first = reader->store.symbols->len, count = 0;
    reader_expect(reader, SMT_OPEN);
    if (!reader_sees(reader, SMT_OPEN)) {
        read_older_datatypes(declaring);
        return;
    }
    for (; !reader_closes(reader); count++) {
        reader_expect(reader, SMT_OPEN);
        struct smt_token name = reader_next(reader);
        add_datatype(declaring, name, reader_numeral(reader, reader_next(reader)));
        reader_expect(reader, SMT_CLOSE);
    }
    reader_expect(reader, SMT_OPEN);
    for (uint32_t i = 0; i < count && !reader->failed; i++)
        read_datatype(declaring, first + i, (struct smt_token){0});
    reader_expect(reader, SMT_CLOSE);
}

void declarations_read_sorts(struct declaring declaring, enum smt_command_kind kind)
{
    struct term_reader *reader = declaring.reader;
    struct smt_token name =
        kind == SMT_DECLARE_DATATYPES ? (struct smt_token){0} : reader_next(reader);
    if (kind == SMT_DECLARE_DATATYPES) {
        read_datatypes(declaring);
    } else if (kind == SMT_DECLARE_DATATYPE) {
        read_datatype(declaring, 0, name);
    } else if (kind == SMT_DECLARE_SORT) {
        uint32_t arity =
            reader_sees(reader, SMT_CLOSE) ? 0 : reader_numeral(reader, reader_next(reader));
        declarations_add(declaring, name, (struct term_symbol){SYMBOL_SORT, .arity = arity});
    } else {
        reader_expect(reader, SMT_OPEN);
        read_parameters(reader);
        struct term_symbol symbol = {SYMBOL_SORT_DEFINITION, .arity = reader->parameters.count,
                                     .sort = reader_sort(reader, reader_next(reader))};
        declarations_add(declaring, name, symbol);
    }
    reader->parameters.count = 0;
}
