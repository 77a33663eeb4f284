/* The commands solvers, history and stop. */
#include "base/kind.h"
#include "client/ctl/commands.h"
#include "client/ctl/print.h"

#include <errno.h>
#include <stdio.h>

static Vsel__Empty empty = VSEL__EMPTY__INIT;

/* All configurations of a solver share its known faults, so only the first prints them. */
static void print_known_faults(const GPtrArray *replies)
{
    const char *profile = "";
    for (size_t i = 0; i < replies->len; i++) {
        const Vsel__Solver *solver = ((Vsel__Reply *)replies->pdata[i])->solver;
        if (!solver->usable || !solver->n_distrusted || g_str_equal(solver->profile, profile))
            continue;
        profile = solver->profile;
        printf("\nKnown faults of %s %s. On affected inputs, these verdicts %s:\n", solver->solver,
               solver->version,
               kind_parse(solver->kind) == KIND_C ? "do not count"
                                                  : "need another solver to agree");
        for (size_t k = 0; k < solver->n_distrusted; k++)
            printf("  %s\n", solver->distrusted[k]);
    }
}

void command_solvers(struct cli *cli)
{
    static const struct column columns[] = {{"solver", "solver", 0},
                                            {"input", "kind", 0},
                                            {"version", "version", 0},
                                            {"usable", "usable", 0},
                                            {"self-test", "vetting", 0},
                                            {"why not usable", "reason", 0},
                                            {0}};
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(SOLVERS, solvers, &(Vsel__Solvers)VSEL__SOLVERS__INIT), NULL,
                 &replies))
        return;
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    size_t usable_in_grids = 0;
    for (size_t i = 0; i < replies->len; i++) {
        const Vsel__Solver *solver = ((Vsel__Reply *)replies->pdata[i])->solver;
        if (cli->options.solvers.all || !solver->in_grid)
            g_ptr_array_add(shown, replies->pdata[i]);
        else
            usable_in_grids += solver->usable != 0;
    }
    print_replies(shown, cli->json, columns);
    if (!cli->json && usable_in_grids)
        printf("\n%zu more configurations, from grids of flag combinations, are usable; --all "
               "lists them.\n",
               usable_in_grids);
    if (!cli->json)
        print_known_faults(shown);
}

void command_history(struct cli *cli)
{
    static const struct column columns[] = {
        {"time", "time", 0},
        {"verdict", "verdict", 0},
        {"seconds", "wall_s", 2},
        {"winner", "solver", 0},
        {"cached", "cached", 0},
        {"runs", "runs", 0},
        {"selector", "model", 0},
        {"logic", "logic", 0},
        {"label", "label", 0},
        {"file", "file", 0},
        {0},
    };
    static const struct column winner_columns[] = {
        {"label", "label", 0},   {"winner", "solver", 0},  {"checks", "checks", 0},
        {"cached", "cached", 0}, {"seconds", "wall_s", 2}, {0}};
    const struct history_options *options = &cli->options.history;
    Vsel__History history = VSEL__HISTORY__INIT;
    history.limit = (uint32_t)options->limit;
    history.conflicts_only = options->conflicts;
    history.label = options->label;
    history.winners = options->winners;
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask(cli, FRAME_REQUEST(HISTORY, history, &history), NULL, &replies))
        return;
    print_replies(replies, cli->json, options->winners ? winner_columns : columns);
    if (!cli->json && !replies->len)
        puts(options->conflicts || options->label ? "No check matches."
                                                  : "Nothing has been solved yet.");
}

void command_stop(struct cli *cli)
{
    struct error error;
    int r = channel_open(&cli->channel, cli->socket, false, &error);
    if (r < 0 && r != -ESRCH) {
        cli_fail(cli, EXIT_DAEMON, "%s", error.message);
        return;
    }
    if (r == 0) {
        g_autoptr(GPtrArray) replies = NULL;
        g_autoptr(Vsel__Reply) none = NULL;
        if (!cli_ask(cli, FRAME_REQUEST(STOP, stop, &empty), NULL, &replies))
            return;
        channel_receive(&cli->channel, &none, &error); /* returns when the daemon has exited */
    }
    if (cli->json)
        printf("{\"stopped\": %s}\n", r == 0 ? "true" : "false");
    else
        puts(r == 0 ? "The daemon has stopped." : "No daemon is running.");
}
