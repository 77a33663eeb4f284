#include "smt/terms/reader_internal.h"

#include "term/sort.h"

static term_t opaque_sort(struct term_reader *reader, uint32_t start, uint32_t end,
                          const term_t *parameters, uint32_t count)
{
    term_t text = reader_opaque_text(reader, start, end);
    return sort_make(&reader->store, OP_SORT_OPAQUE, text, parameters, count);
}

/* After "(_". */
static term_t read_indexed(struct term_reader *reader, uint32_t start)
{
    struct smt_token name = reader_next(reader);
    uint32_t indices[2] = {0}, count = 0;
    for (struct smt_token token; (token = reader_next(reader)).kind != SMT_CLOSE; count++) {
        if (token.kind == SMT_OPEN || token.kind >= SMT_END)
            return TERM_NONE;
        indices[MIN(count, 1)] = reader_numeral(reader, token);
    }
    term_t sort = count == 1 && reader_token_is(reader, name, "BitVec")
                      ? sort_bits(&reader->store, indices[0])
                  : count == 2 && reader_token_is(reader, name, "FloatingPoint")
                      ? sort_float(&reader->store, indices[0], indices[1])
                      : TERM_NONE;
    return sort ? sort : opaque_sort(reader, start, reader->lexer.at, NULL, 0);
}

static term_t apply_sort(struct term_reader *reader, struct smt_token head,
                         term_t parameters[SORT_MAX_PARAMETERS], uint32_t count)
{
    struct term_store *store = &reader->store;
    uint32_t name = reader_name(reader, head);
    for (uint32_t i = 0; !count && i < reader->parameters.count; i++)
        if (reader->parameters.items[i] == name)
            return sort_parameter(&reader->store, i);
    struct meaning meaning = reader->meanings[name];
    if (meaning.sort && !count)
        return meaning.sort;
    if (!meaning.sort_symbol && count == 2 && reader_token_is(reader, head, "Array"))
        return sort_array(store, parameters[0], parameters[1]);
    if (!meaning.sort_symbol && count == 1 && parameters[0] == SORT_STRING &&
        reader_token_is(reader, head, "RegEx"))
        return SORT_REGEX;
    if (!meaning.sort_symbol) {
        uint32_t start = reader_start_of(reader, head);
        return opaque_sort(reader, start, 2 * head.start + head.length - start, parameters, count);
    }

    struct term_symbol symbol = *term_symbol(store, meaning.sort_symbol);
    /* In the older way to declare datatypes, they are named without their parameters. */
    if (!count && symbol.kind == SYMBOL_DATATYPE && symbol.arity == reader->parameters.count)
        for (; count < symbol.arity; count++)
            parameters[count] = sort_parameter(&reader->store, count);
    if (count != symbol.arity)
        return TERM_NONE;
    if (symbol.kind == SYMBOL_SORT_DEFINITION)
        return sort_instantiate(store, symbol.sort, parameters);
    return sort_make(store, symbol.kind == SYMBOL_SORT ? OP_SORT_DECLARED : OP_SORT_DATATYPE,
                     meaning.sort_symbol, parameters, count);
}

/* NOLINTNEXTLINE(misc-no-recursion): SORT_MAX_SIZE bounds it. */
static term_t read_sort(struct term_reader *reader, struct smt_token token, unsigned depth)
{
    term_t parameters[SORT_MAX_PARAMETERS];
    uint32_t count = 0;
    if (token.kind != SMT_OPEN)
        return apply_sort(reader, token, parameters, 0);
    struct smt_token head = reader_next(reader);
    if (reader_token_is(reader, head, "_"))
        return read_indexed(reader, token.start);
    while ((token = reader_next(reader)).kind != SMT_CLOSE) {
        if (count == SORT_MAX_PARAMETERS || depth == SORT_MAX_SIZE || reader->failed)
            return TERM_NONE;
        parameters[count] = read_sort(reader, token, depth + 1);
        if (!parameters[count++])
            return TERM_NONE;
    }
    return apply_sort(reader, head, parameters, count);
}

term_t reader_sort(struct term_reader *reader, struct smt_token token)
{
    term_t sort = read_sort(reader, token, 0);
    reader->failed |= !sort;
    return reader->failed ? TERM_NONE : sort;
}
