/* What vselctl's commands share: their options, the connection and the exit status. */
#pragma once

#include "client/lib/channel.h"
#include "client/lib/exit_status.h"

enum takes { TAKES_SCRIPTS, TAKES_TASKS, TAKES_BOTH };

/* A text that was not given is NULL, and a number 0. */
struct cli {
    char **arguments;
    char *socket;
    gboolean json;

    double timeout_s;
    int cores, memory_mib, seed, folds, limit, grid, settle;
    char *solver, *model, *dataset, *inputs, *split, *test, *verdict, *label, *record, *replay;
    char *plan, *extend, *solvers, *output, *format;
    char **methods, **logics, **mappings;
    gboolean no_cache, cross_check, conflicts, winners, all, explain, graph, no_overhead, again,
        no_summary, watch;

    /* For Slurm: */
    char *slurm, **sbatch;
    int per_job;
    GPtrArray *words; /* the command and those of its options that a job needs */

    /* For C: */
    char **properties, **includes, **defines, **harmless;
    char *data_model, *function, *compile_commands, *witness;
    int parts;
    gboolean link;
    GPtrArray *linked;    /* the files of --link */
    GHashTable *commands; /* from --compile-commands, once that has been read */

    enum takes takes;
    struct channel channel;
    int status;
};

void cli_raise(struct cli *cli, int status);

/* Tells the user on standard error, and raises the exit status. */
void cli_fail(struct cli *cli, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

int cli_status_of(const Vsel__Done *done);

/* These report a failure themselves, and then return false. */
bool cli_connect(struct cli *cli);

/* Makes a request without an input. Its replies, other than progress, are added to `replies` as
 * Vsel__Reply; `doing` labels the progress bar. */
bool cli_ask(struct cli *cli, Vsel__Request *request, const char *doing, GPtrArray **replies);

static inline bool cli_ask_status(struct cli *cli, GPtrArray **replies)
{
    Vsel__StatusQuery query = VSEL__STATUS_QUERY__INIT;
    return cli_ask(cli, FRAME_REQUEST(STATUS, status, &query), NULL, replies);
}

/* The same for one with an input, which `name` stands for in a message. */
bool cli_send(struct cli *cli, Vsel__Request *request, const char *name, const GString *input,
              GPtrArray **replies);

/* The length of an option's list, which may be NULL. */
size_t cli_count(char **list);
