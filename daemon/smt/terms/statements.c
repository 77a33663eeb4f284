#include "smt/terms/statements.h"

#include "smt/terms/declarations.h"
#include "term/typing.h"

void statements_init(struct statements *statements)
{
    *statements =
        (struct statements){.all = g_array_new(FALSE, FALSE, sizeof(struct statement)),
                            .commands = g_array_new(FALSE, FALSE, sizeof(struct command_span)),
                            .entry = STATEMENTS_NO_ENTRY};
    term_reader_init(&statements->reader);
}

void statements_done(struct statements *statements)
{
    term_reader_done(&statements->reader);
    g_array_unref(statements->all);
    g_array_unref(statements->commands);
}

void statements_set_logic(struct statements *statements, const char *logic)
{
    statements->reader.numerals_are_real =
        (g_str_has_suffix(logic, "RA") && !g_str_has_suffix(logic, "IRA")) ||
        g_str_has_suffix(logic, "RDL");
}

struct statements_mark statements_mark(const struct statements *statements)
{
    return (struct statements_mark){
        reader_mark(&statements->reader), statements->all->len, statements->replaceable,
        statements->not_understood,       statements->inexact,  statements->commands->len};
}

void statements_truncate(struct statements *statements, struct statements_mark mark)
{
    reader_truncate(&statements->reader, mark.reader);
    g_array_set_size(statements->all, mark.count);
    statements->replaceable = mark.replaceable;
    statements->not_understood = mark.not_understood;
    statements->inexact = mark.inexact;
    g_array_set_size(statements->commands, mark.commands);
}

static void add(struct statements *statements, struct statement statement)
{
    g_array_append_val(statements->all, statement);
}

/* A term that cannot be read is opaque as a whole. */
static void read_assertion(struct statements *statements, uint32_t line)
{
    struct term_reader *reader = &statements->reader;
    struct term_store *store = &reader->store;
    uint32_t symbol = store->symbols->len;
    struct smt_token token = reader_next(reader);
    struct smt_lexer after_token = reader->lexer;
    term_t term = term_coerce(store, reader_term(reader, token), SORT_BOOL);
    if (!term && token.kind == SMT_OPEN) {
        reader->lexer = after_token;
        reader_recover(reader, after_token.at);
        reader_skip_rest(reader);
        token.length = reader->lexer.at - token.start;
        reader->inexact++;
        term = term_make_opaque(store, reader_text(reader, token), NULL, 0);
    }
    reader->failed |= !term;
    for (; symbol < store->symbols->len; symbol++)
        if (term_symbol(store, symbol)->sort)
            add(statements, (struct statement){SMT_DEFINE_FUN, line, symbol, .symbols = 1});
    add(statements, (struct statement){SMT_ASSERT, line, .term = term});
}

static void read_logic(struct statements *statements)
{
    struct smt_token token = reader_next(&statements->reader);
    g_autofree char *logic = g_strndup(statements->reader.lexer.text + token.start, token.length);
    statements_set_logic(statements, logic);
}

/* Reads up to and with the command's close. Returns whether the command is kept as its text. */
static bool read_arguments(struct statements *statements, enum smt_command_kind kind, uint32_t line)
{
    struct term_reader *reader = &statements->reader;
    struct statement statement = {kind, line, .symbol = reader->store.symbols->len};
    struct declaring declaring = {reader, statements->replaceable};
    switch (kind) {
    case SMT_ASSERT:
        read_assertion(statements, line);
        break;
    case SMT_CHECK_SAT_ASSUMING:
    case SMT_CHECK_SAT: /* some solvers take assumptions here too */
        if (kind == SMT_CHECK_SAT_ASSUMING)
            reader_expect(reader, SMT_OPEN);
        while (!reader_closes(reader))
            read_assertion(statements, line);
        if (kind == SMT_CHECK_SAT)
            return false;
        break;
    case SMT_DECLARE_FUN:
    case SMT_DECLARE_CONST:
    case SMT_DEFINE_FUN:
    case SMT_DEFINE_CONST:
    case SMT_DEFINE_FUN_REC:
    case SMT_DEFINE_FUNS_REC:
        statement.symbols = declarations_read_functions(declaring, kind);
        statement.kind = kind <= SMT_DECLARE_CONST    ? SMT_DECLARE_FUN
                         : kind >= SMT_DEFINE_FUN_REC ? SMT_DEFINE_FUNS_REC
                                                      : SMT_DEFINE_FUN;
        /* The terms that a definition's body names come before it. */
        statement.symbol =
            kind >= SMT_DEFINE_FUN_REC ? statement.symbol : reader->store.symbols->len - 1;
        add(statements, statement);
        break;
    case SMT_DECLARE_SORT:
    case SMT_DEFINE_SORT:
    case SMT_DECLARE_DATATYPE:
    case SMT_DECLARE_DATATYPES:
        declarations_read_sorts(declaring, kind);
        reader_expect(reader, SMT_CLOSE);
        return true;
    case SMT_SET_LOGIC:
        read_logic(statements);
        reader_skip_rest(reader);
        return true;
    case SMT_RESET_ASSERTIONS: /* solvers differ on whether declarations outlive it */
        for (; statements->replaceable < reader->store.symbols->len; statements->replaceable++)
            reader->inexact +=
                term_symbol(&reader->store, statements->replaceable)->kind == SYMBOL_RECURSIVE;
        reader_skip_rest(reader);
        return true;
    default:
        reader->failed |= kind == SMT_OWN_COMMAND;
        reader_skip_rest(reader);
        return false;
    }
    reader_expect(reader, SMT_CLOSE);
    return false;
}

/* After its opening parenthesis. */
static void read_command(struct statements *statements, struct smt_token open)
{
    struct term_reader *reader = &statements->reader;
    struct smt_lexer inside = reader->lexer;
    guint count = statements->all->len;
    struct smt_token name = reader_next(reader);
    enum smt_command_kind kind = smt_command_find(inside.text + name.start, name.length);
    if (!read_arguments(statements, kind, inside.line) && !reader->failed)
        return;
    if (reader->failed) {
        kind = SMT_OWN_COMMAND;
        statements->not_understood++;
        g_array_set_size(statements->all, count);
        reader->lexer = inside;
        reader_recover(reader, inside.at);
        reader_skip_rest(reader);
    }
    open.length = reader->lexer.at - open.start;
    add(statements, (struct statement){kind, inside.line, .term = reader_text(reader, open)});
}

void statements_read(struct statements *statements, char *text, uint32_t length, uint32_t line)
{
    struct term_reader *reader = &statements->reader;
    reader_start(reader, text, length);
    reader->lexer.line = line;
    for (struct smt_token open; (open = reader_next(reader)).kind == SMT_OPEN;) {
        struct command_span span = {statements->all->len, .symbol = reader->store.symbols->len,
                                    .mention = reader->mentions.count, .entry = statements->entry};
        unsigned opaque = reader->opaque, inexact = reader->inexact;
        reader->command++;
        read_command(statements, open);
        span.statement_end = statements->all->len;
        span.symbol_end = reader->store.symbols->len;
        span.mention_end = reader->mentions.count;
        span.bytes = reader->lexer.at - open.start;
        span.is_opaque = reader->opaque != opaque;
        statements->inexact += reader->inexact != inexact;
        g_array_append_val(statements->commands, span);
    }
}
