/* A script's live commands as terms: its declarations, definitions, assertions and assumptions.
 * One thread at a time. */
#pragma once

#include "smt/terms/reader.h"
#include "smt/vocabulary.h"

struct statement {
    /* SMT_ASSERT also stands for an assumption, SMT_DECLARE_FUN for a constant, and SMT_DEFINE_FUN
     * for a named term. A command that was not understood is an SMT_OWN_COMMAND. */
    enum smt_command_kind kind;
    uint32_t line;
    uint32_t symbol, symbols; /* those that it declares or defines */
    term_t term;              /* what it asserts; or the text of a command that is kept as it is */
};

#define STATEMENTS_NO_ENTRY UINT32_MAX

/* What one command has added. Each pair is a range of indices. */
struct command_span {
    uint32_t statement, statement_end;
    uint32_t symbol, symbol_end;
    uint32_t mention, mention_end; /* among the reader's */
    uint32_t entry;                /* as the statements had it then */
    uint32_t bytes;
    bool is_opaque; /* in some part */
};

struct statements {
    struct term_reader reader;
    GArray *all;             /* of struct statement */
    GArray *commands;        /* of struct command_span */
    uint32_t entry;          /* of the stack, for the commands to come; the caller sets it */
    unsigned inexact;        /* commands whose terms do not say all that they mean */
    unsigned not_understood; /* commands other than assertions; then no name's meaning is certain */
    uint32_t replaceable;    /* the symbols before this one may be declared again */
};

struct statements_mark {
    struct reader_mark reader;
    uint32_t count, replaceable;
    unsigned not_understood, inexact;
    uint32_t commands;
};

void statements_init(struct statements *statements);
void statements_done(struct statements *statements);

/* The logic says whether a numeral is an integer or a real. */
void statements_set_logic(struct statements *statements, const char *logic);

/* Reads the whole commands in a text that a zero byte ends, and that starts on `line`. Scopes are
 * the caller's business: it marks at a push, and truncates at a pop. */
void statements_read(struct statements *statements, char *text, uint32_t length, uint32_t line);

struct statements_mark statements_mark(const struct statements *statements);
void statements_truncate(struct statements *statements, struct statements_mark mark);

static inline const struct statement *statements_at(const struct statements *statements, size_t i)
{
    return &g_array_index(statements->all, struct statement, i);
}

static inline struct command_span statements_span(const struct statements *statements,
                                                  size_t command)
{
    return g_array_index(statements->commands, struct command_span, command);
}

/* Whether the terms alone, under any names, mean what the script does. */
static inline bool statements_are_exact(const struct statements *statements)
{
    return !statements->not_understood && !statements->inexact;
}

/* Appends a script with the same statements. Returns false once `out` is over `max_bytes`. */
bool statements_print(const struct statements *statements, size_t max_bytes, GString *out);

/* The start of names that no symbol of the script starts with. To be freed. */
char *statements_fresh_prefix(const struct statements *statements);
