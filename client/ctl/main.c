/* vselctl: the table of commands, and main. The table of options is in command_line.c. */
#include "build_config.h"
#include "client/ctl/command_line.h"
#include "client/ctl/commands.h"
#include "client/ctl/slurm/slurm.h"

#include <locale.h>
#include <stdio.h>

static const struct command commands[] = {
    {"run", command_run, "-- COMMAND...",
     .summary = "Run a command, with vsel in the place of every solver that it starts"},
    {"solve", command_solve, "FILE|DIR...", "Solve SMT-LIB scripts; - is standard input",
     TAKES_SCRIPTS},
    {"verify", command_solve, "FILE|DIR...", "Verify C programs: .c, .i, or SV-COMP's .yml",
     TAKES_TASKS},
    {"select", command_select, "FILE|DIR...",
     "Show which solvers would run on each input, and for how long", TAKES_BOTH},
    {"features", command_features, "FILE|DIR...",
     "Show the features by which solvers are chosen for each input", TAKES_BOTH},
    {"tune", command_tune, "[FILE|DIR...]",
     "Search for configurations that are faster on these inputs, and use them", TAKES_BOTH},
    {"collect", command_collect, "FILE|DIR...",
     "Time every suitable solver on every input, as a data set to train on", TAKES_BOTH},
    {"import", command_import, "RESULTS...",
     .summary = "Make a data set from CSV, BenchExec, ASlib, MachSMT or Sibyl results"},
    {"export", command_export, "",
     .summary = "Write runs and features into a folder, as CSV or ASlib"},
    {"train", command_train, "",
     .summary = "Train a selector, which chooses solvers, on a data set or all runs here"},
    {"evaluate", command_evaluate, "",
     .summary = "Compare learning methods with single solvers, using recorded times"},
    {"report", command_report, "",
     .summary = "Write an HTML report on a data set, or on the daemon's past requests"},
    {"status", command_status, "",
     .summary = "Show what the daemon is doing and what it has learned"},
    {"cache", command_cache, CACHE_ARGUMENTS,
     .summary = "Show how often results are reused, or move, clear or recheck them"},
    {"solvers", command_solvers, "",
     .summary = "List the solvers, their known faults, and why any is not usable"},
    {"history", command_history, "",
     .summary = "List the latest checks and which solver answered each"},
    {"model", command_model, MODEL_ARGUMENTS,
     .summary = "List the trained selectors, or choose the one that vsel uses"},
    {"conflicts", command_conflicts, "",
     .summary = "List the disagreements that put solvers in quarantine, or settle one"},
    {"merge", command_merge, "STATE_DIR|DATABASE...",
     .summary = "Add the runs that other daemons have logged, to train on"},
    {"drop", command_drop, "", .summary = "Remove a data set"},
    {"cancel", command_cancel, "[REQUEST...]",
     .summary = "Cancel requests, by the numbers that `vselctl status` shows"},
    {"backup", command_backup, "DIR",
     .summary = "Copy the daemon's log and selectors into a new folder, while it runs"},
    {"metrics", command_metrics, "", .summary = "Print the daemon's counters for Prometheus"},
    {"doctor", command_doctor, "", .summary = "Check the set-up, and say how to fix what is wrong"},
    {"stop", command_stop, "", .summary = "Stop the daemon"},
};

static void print_usage(FILE *out)
{
    fputs("Usage: vselctl COMMAND [OPTION...]\n\n", out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\nEach command has --help, --json and --socket.\n"
          "Exit status: 0 success, 1 an unknown verdict, 2 bad input or usage,\n"
          "3 the daemon failed or cannot be reached, 4 solvers disagree,\n"
          "10 verify found a property to be false.\n",
          out);
}

/* Returns the index of the command's name. --socket and --json may come before it. */
static int find_name(int argc, char **argv)
{
    int at = 1;
    while (at < argc && (g_str_has_prefix(argv[at], "--socket") || g_str_equal(argv[at], "--json")))
        at += 1 + g_str_equal(argv[at], "--socket");
    return at;
}

static void run(struct cli *cli, const struct command *command, int argc, char **argv)
{
    command_line_parse(cli, command, argc, argv);
    if (cli->status)
        return;
    bool tunes = command->run == command_tune; /* its jobs only search, and the rest is done here */
    if (cli->options.slurm.folder && (!tunes || tune_find_inputs(cli))) {
        g_autoptr(GPtrArray) words = command_line_for_job(cli, command);
        slurm_run(cli, words);
    }
    if (!cli->options.slurm.folder || (tunes && !cli->status))
        command->run(cli);
    if (cli->channel.incoming)
        channel_close(&cli->channel);
    if (fflush(stdout) != 0 || ferror(stdout))
        cli_fail(cli, EXIT_BAD_INPUT, "cannot write to standard output");
}

int main(int argc, char **argv)
{
    static struct cli cli;
    setlocale(LC_CTYPE, "");
    int at = find_name(argc, argv);
    const char *name = at < argc ? argv[at] : "";
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(name, commands[i].name)) {
            memmove(argv + at, argv + at + 1, (size_t)(argc - at) * sizeof *argv);
            run(&cli, &commands[i], argc - 1, argv);
            return cli.status;
        }
    }
    if (g_str_equal(name, "--version")) {
        puts("vselctl " VSEL_VERSION);
    } else if (g_str_equal(name, "--help") || g_str_equal(name, "-h") ||
               g_str_equal(name, "help")) {
        print_usage(stdout);
    } else {
        cli_fail(&cli, EXIT_BAD_INPUT, *name ? "there is no command %s" : "name a command%s", name);
        print_usage(stderr);
    }
    return cli.status;
}
