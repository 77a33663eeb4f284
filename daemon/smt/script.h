/* An SMT-LIB script: its text, split into commands with their positions, and its tally.
 * Reading resumes where it stopped, so text may be added in pieces of any size. One thread at a
 * time. */
#pragma once

#include "smt/walker.h"

#include <glib.h>

struct smt_command {
    uint32_t start, end; /* in the text, with its parentheses */
    uint32_t line, last_line;
    uint8_t kind;      /* enum smt_command_kind */
    uint8_t effect;    /* enum smt_effect; that of SMT_OWN_COMMAND is settled by the task */
    bool acknowledged; /* :print-success is on for it; set by the task */
};

struct smt_script {
    GString *text;    /* append to it, up to 4 GiB, and call smt_script_read */
    GArray *commands; /* of struct smt_command: the whole ones so far */
    char *fault;      /* "line N: ...", if the text after those commands cannot be read */
    bool ended;       /* by a fault, (exit) or the end of the input */
    struct smt_walker walker;

    struct smt_lexer lexer;
    struct smt_command open; /* the command being read; its line is 0 between commands */
    uint32_t max_nesting;
};

struct smt_script *smt_script_new(uint32_t max_nesting);
void smt_script_free(struct smt_script *script);

/* Reads the text added since the last call. `complete` says that no more will come. */
void smt_script_read(struct smt_script *script, bool complete);

static inline struct smt_command *smt_script_command(const struct smt_script *script, size_t index)
{
    return &g_array_index(script->commands, struct smt_command, index);
}

/* A lexer over a command that has been read, just after its opening parenthesis. */
struct smt_lexer smt_script_reread(const struct smt_script *script,
                                   const struct smt_command *command);

/* The text of a command's token: 0 is its name. NULL unless that is an atom, with only atoms before
 * it. The caller frees it. */
char *smt_script_atom(const struct smt_script *script, const struct smt_command *command,
                      unsigned index);
