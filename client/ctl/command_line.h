/* Reads the options and arguments of a command, and prints its --help. command_line.c has the table
 * of all options. */
#pragma once

#include "client/ctl/cli.h"

struct command {
    const char *name;
    void (*run)(struct cli *cli);
    /* As --help shows them: "" for none, "NAME" for one, "NAME..." for one or more. If they are in
     * [brackets], the command checks them itself. */
    const char *arguments;
    const char *summary;
    enum takes takes;
};

/* Fills in `cli` from `argv`, which no longer holds the command's name. Each mistake is reported
 * through cli_fail. With --help, it prints the help and exits. */
void command_line_parse(struct cli *cli, const struct command *command, int argc, char **argv);

/* The words with which a Slurm job repeats the command: its name and its options, except those for
 * Slurm and the socket. The caller frees the array. */
GPtrArray *command_line_for_job(struct cli *cli, const struct command *command);
