/* Reads SMT-LIB text command by command, and counts its features on the way. Reading resumes where
 * it stopped, so text may be added in pieces of any size. One thread at a time. */
#pragma once

#include "smt/walker.h"

/* Its text belongs to whoever it came from, and starts with its opening parenthesis. */
struct smt_command {
    char *text;
    uint32_t length;
    uint32_t line, last_line;
    enum smt_command_kind kind;
};

struct smt_script {
    GString *text; /* append to it, up to 4 GiB; what has been read is dropped from its front */
    bool complete; /* set it when nothing more will be added */
    bool ended;    /* by a fault, (exit) or the end of the text */
    char *fault;   /* "line N: ...", if the text cannot be read */
    struct smt_walker walker;

    struct smt_lexer lexer;
    uint32_t open_at;        /* where the command being read starts */
    struct smt_command open; /* its line is 0 between commands */
    uint32_t max_nesting;
};

struct smt_script *smt_script_new(uint32_t max_nesting);
/* A complete script, with a copy of the text. */
struct smt_script *smt_script_of(const GString *text, uint32_t max_nesting);

void smt_script_free(struct smt_script *script);

/* Gives the next whole command, valid until the text changes or this is called again. Takes the
 * bytes that it reads off `*allowance`, and gives up, to resume later, once that is 0. */
bool smt_script_next(struct smt_script *script, size_t *allowance, struct smt_command *command);

/* Visits the commands that have not been read yet, up to a fault or (exit), without reading them.
 */
void smt_script_look_ahead(const struct smt_script *script,
                           void (*visit)(const struct smt_command *command, void *data),
                           void *data);

/* A lexer over a command, just after its opening parenthesis. */
struct smt_lexer smt_command_lexer(const struct smt_command *command);

/* The text of a command's token: 0 is its name. NULL unless that is an atom, with only atoms before
 * it. The caller frees it. */
char *smt_command_atom(const struct smt_command *command, unsigned index);

/* A command with a text of its own, for g_free. */
struct smt_command *smt_command_copy(const struct smt_command *command);
