/* One run of vselctl: its command line, its connection to the daemon and its exit status. Every
 * command gets a struct cli. */
#pragma once

#include "client/ctl/options.h"
#include "client/lib/channel.h"
#include "client/lib/exit_status.h"

/* The kinds of input file that a command reads: SMT-LIB scripts, C tasks, or both. */
enum takes { TAKES_SCRIPTS, TAKES_TASKS, TAKES_BOTH };

struct cli {
    char **arguments; /* the words that are not options; NULL if there are none */
    char *socket;
    gboolean json;
    struct options options;
    enum takes takes;

    GPtrArray *linked_files;      /* with --link, all the files of the program */
    GHashTable *compile_commands; /* read from --compile-commands when first needed */
    struct channel channel;       /* opened by cli_connect */
    int status;                   /* the exit status so far */
};

/* Sets the exit status, unless it is more serious already. */
void cli_raise(struct cli *cli, int status);

/* Prints a message on standard error, and raises the exit status. Pass 0 for a mere notice. */
void cli_fail(struct cli *cli, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The exit status for the daemon's last reply to a request. */
int cli_status_of(const Vsel__Done *done);

/* Connects to the daemon, unless that has been tried. On failure, this and the three functions
 * below print a message, raise the exit status and return false. */
bool cli_connect(struct cli *cli);

/* Sends a request and waits for its end. `*replies` gets a new array of its Vsel__Reply. Replies
 * about progress go to the progress bar instead, which is labelled `doing`. */
bool cli_ask(struct cli *cli, Vsel__Request *request, const char *doing, GPtrArray **replies);

/* Asks for the daemon's status, which is the only reply. */
static inline bool cli_ask_status(struct cli *cli, GPtrArray **replies)
{
    Vsel__StatusQuery query = VSEL__STATUS_QUERY__INIT;
    return cli_ask(cli, FRAME_REQUEST(STATUS, status, &query), NULL, replies);
}

/* As cli_ask, for a request that comes with an input. Error messages call the input `name`. */
bool cli_send(struct cli *cli, Vsel__Request *request, const char *name, const GString *input,
              GPtrArray **replies);

/* The length of a list of options or arguments, which may be NULL. */
size_t cli_count(char **list);
