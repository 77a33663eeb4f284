/* Reads SMT-LIB's sorts and terms into a term store. It resolves `let`, turns `match` into tests
 * and fields, and keeps no attribute but :pattern. An operator that it does not know, or whose
 * operands do not fit, becomes an opaque node. Nesting cannot overflow the C stack. */
#pragma once

#include "smt/symbols.h"
#include "term/model.h"

/* What a name stands for. Sorts and terms have names of their own. */
struct meaning {
    term_t term;           /* a constant, a variable, or what let or a definition has bound */
    uint32_t symbol;       /* a function, a constructor or a field; or the declared constant */
    term_t sort;           /* one without parameters */
    uint32_t sort_symbol;  /* of any that the script has made */
    uint32_t mentioned_in; /* the latest command that has used it */
    uint16_t op;
    uint8_t form; /* for a reserved word */
};

/* How much a reader knew. */
struct reader_mark {
    struct term_mark store;
    uint32_t names, changes, mentions;
};

struct term_reader {
    struct term_store store;
    struct smt_lexer lexer;
    bool failed;      /* on bad syntax; from then on, every token is SMT_END */
    unsigned opaque;  /* how many opaque nodes it has made */
    unsigned inexact; /* how often the graph has lost a name or an attribute that may matter */
    bool numerals_are_real;

    /* For what solvers print: */
    GHashTable *elements;   /* from a name's text to an element of a declared sort; or NULL */
    unsigned elements_read; /* how often it has found one there */
    struct model *model;    /* with this, an unknown name may be a new element */
    bool rounds;            /* a decimal with a fraction is only an approximation, and so opaque */

    /* The functions that the text has named, each once for each value of `command`: */
    struct term_stack mentions;
    uint32_t command;

    struct smt_symbols names;
    struct meaning *meanings; /* by name */
    uint32_t meaning_room;
    GArray *changes;              /* the meanings that declarations have replaced */
    struct term_stack shadowed;   /* a name, and then the term that an inner scope has replaced */
    struct term_stack parameters; /* the names of the sort parameters that are in scope */
    struct term_stack values;     /* the operands of the open lists */
    struct reader_frame *frames;
    uint32_t depth, frame_room;
    term_t scope; /* of the innermost binder */
    mpq_t number;
};

void term_reader_init(struct term_reader *reader);
void term_reader_done(struct term_reader *reader);

/* Starts on a text that a zero byte ends. The lexer may change it. */
void reader_start(struct term_reader *reader, char *text, uint32_t length);

/* After a failure: goes on at that place in the text, outside any term. */
void reader_recover(struct term_reader *reader, uint32_t at);

struct reader_mark reader_mark(const struct term_reader *reader);
void reader_truncate(struct term_reader *reader, struct reader_mark mark);

static inline struct smt_token reader_next(struct term_reader *reader)
{
    return G_UNLIKELY(reader->failed) ? (struct smt_token){.kind = SMT_END}
                                      : smt_lexer_next(&reader->lexer);
}

static inline void reader_expect(struct term_reader *reader, enum smt_token_kind kind)
{
    reader->failed |= reader_next(reader).kind != kind;
}

/* Takes the next token if it closes a list. Also true after a failure, so that loops end. */
bool reader_closes(struct term_reader *reader);

/* Whether the next token is of that kind. It is not taken. */
bool reader_sees(struct term_reader *reader, enum smt_token_kind kind);

/* Up to and with the close of the list that it is in. */
void reader_skip_rest(struct term_reader *reader);

bool reader_token_is(const struct term_reader *reader, struct smt_token token, const char *text);
term_t reader_text(struct term_reader *reader, struct smt_token token);

/* The value of a numeral, or UINT32_MAX if the token is none or is too large. */
uint32_t reader_numeral(const struct term_reader *reader, struct smt_token token);

/* For the meanings of all names so far. */
void reader_make_room(struct term_reader *reader);

/* The index of a symbol's meaning. Fails for any other token. */
static inline uint32_t reader_name(struct term_reader *reader, struct smt_token token)
{
    reader->failed |= token.kind != SMT_SYMBOL;
    uint32_t name =
        reader->failed ? 0 : smt_symbols_intern(&reader->names, reader->lexer.text, token);
    if (G_UNLIKELY(name >= reader->meaning_room))
        reader_make_room(reader);
    struct meaning *meaning = &reader->meanings[name];
    if (meaning->symbol && meaning->mentioned_in != reader->command) {
        meaning->mentioned_in = reader->command;
        term_push(&reader->mentions, meaning->symbol);
    }
    return name;
}

/* The name's meaning, to be changed until the reader is truncated. */
struct meaning *reader_change(struct term_reader *reader, uint32_t name);

/* The sort that starts with that token. It fails for one past the limits of term/sort.h. */
term_t reader_sort(struct term_reader *reader, struct smt_token token);

/* The term that starts with that token. */
term_t reader_term(struct term_reader *reader, struct smt_token token);

/* Reads "((x Int) ...) SORT TERM". Returns the term, or a lambda if there are parameters, and sets
 * the symbol's arity, domain and sort. Gives none if the term is not of that sort. */
term_t reader_definition(struct term_reader *reader, struct term_symbol *symbol);

/* The two halves of that, for a definition whose body comes later. */
void reader_signature(struct term_reader *reader, struct term_symbol *symbol);
term_t reader_body(struct term_reader *reader, const struct term_symbol *symbol);

/* Forgets the parameters of a signature whose body is not read. */
void reader_leave_signature(struct term_reader *reader);
