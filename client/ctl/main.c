/* vselctl: the tables of commands and options, from which parsing and help both come. */
#include "build_config.h"
#include "client/ctl/commands.h"
#include "client/ctl/slurm/slurm.h"

#include <locale.h>
#include <stdio.h>

struct option {
    const char *name;
    GOptionArg type;
    size_t offset;
    const char *value;
    const char *help;
    int least; /* of a whole number */
    char letter;
    bool is_own; /* it is not passed on to a job */
};

struct command {
    const char *name;
    void (*run)(struct cli *cli);
    const char
        *arguments; /* "" for none; with "..." for one or more; in [] if the command checks them */
    const char *options; /* beside socket and json; a ! after one makes it required */
    const char *summary;
    enum takes takes;
};

#define AT(member) offsetof(struct cli, member)
#define TEXT G_OPTION_ARG_FILENAME /* bytes as given, whatever the locale */
#define TEXTS G_OPTION_ARG_FILENAME_ARRAY

static const struct option options[] = {
    {"dataset", TEXT, AT(dataset), "NAME", .help = "The data set"},
    {"timeout", G_OPTION_ARG_DOUBLE, AT(timeout_s), "S", .help = "The time limit for each input"},
    {"solver", TEXT, AT(solver), "NAME",
     .help = "Use only this solver, or those that match this shell pattern"},
    {"cores", G_OPTION_ARG_INT, AT(cores), "N", "The cores for each input, or to train on",
     .least = 1},
    {"memory", G_OPTION_ARG_INT, AT(memory_mib), "MIB", "The memory limit for each run",
     .least = 16},
    {"no-cache", G_OPTION_ARG_NONE, AT(no_cache), .help = "Never answer from an earlier result"},
    {"cross-check", G_OPTION_ARG_NONE, AT(cross_check),
     .help = "Count a verdict only when two solver programs agree"},
    {"label", TEXT, AT(label), "TEXT", .help = "The label, such as a project or a proof"},
    {"record", TEXT, AT(record), "FILE",
     .help = "Add to this file which solver answered each query"},
    {"replay", TEXT, AT(replay), "FILE",
     .help = "Give each query in this file to its solver, with no race"},
    {"property", TEXTS, AT(properties), "NAME|FILE.prp",
     .help = "What to check; may be repeated (default: the task's own, or else the assertions, "
             "without undefined behaviour)"},
    {"data-model", TEXT, AT(data_model), "ILP32|LP64",
     .help = "The sizes of long and pointers (default: the task's own, or else LP64)"},
    {"function", TEXT, AT(function), "NAME", .help = "The entry point (default: main)"},
    {"include", TEXTS, AT(includes), "DIR", .help = "Look for headers here too", .letter = 'I'},
    {"define", TEXTS, AT(defines), "NAME[=VALUE]", .help = "Define a macro", .letter = 'D'},
    {"compile-commands", TEXT, AT(compile_commands), "FILE|DIR",
     .help = "Take each file's flags from this compile_commands.json", .letter = 'p'},
    {"link", G_OPTION_ARG_NONE, AT(link), .help = "All the files are one program"},
    {"assume-harmless", TEXTS, AT(harmless), "FUNCTION",
     .help = "This function without a body only returns some value; may be repeated"},
    {"parts", G_OPTION_ARG_INT, AT(parts), "N",
     .help = "Split the assertions into at most N parts, to check side by side", .least = 1},
    {"witness", TEXT, AT(witness), "FILE", .help = "Save the verifier's witness, in GraphML"},
    {"grid", G_OPTION_ARG_INT, AT(grid), "N",
     .help = "Also run N solvers sampled from each grid of flags", .least = 1},
    {"all", G_OPTION_ARG_NONE, AT(all),
     .help = "All of them: solvers in grids of flags too, or each request of yours"},
    {"watch", G_OPTION_ARG_NONE, AT(watch),
     .help = "Show what is running and queued, every second"},
    {"model", TEXT, AT(model), "ID", .help = "Plan with this model, over all of its solvers"},
    {"inputs", TEXT, AT(inputs), "DIR",
     .help = "The folder of the inputs (default: queries/ beside RESULTS, or its own)"},
    {"solvers", TEXT, AT(solvers), "A,B,...",
     .help = "The solvers in a label file of Sibyl's, in its order"},
    {"graph", G_OPTION_ARG_NONE, AT(graph),
     .help = "Print a script's graph for Sibyl, in DOT or JSON"},
    {"explain", G_OPTION_ARG_NONE, AT(explain), .help = "Say why the plan is as it is"},
    {"method", TEXTS, AT(methods), "NAME[:KEY=VALUE,...]",
     .help = "The way of selecting; an unknown name lists them. To compare, repeat it or give all"},
    {"plan", TEXT, AT(plan), "select|beside|top|schedule",
     .help = "One pick; that beside a fallback; a pick for each core; or slices of time"},
    {"extend", TEXT, AT(extend), "ID",
     .help = "Add the new inputs to this model of Broad Learning, without retraining"},
    {"no-overhead", G_OPTION_ARG_NONE, AT(no_overhead),
     .help = "Do not charge for features and planning"},
    {"output", TEXT, AT(output), "PATH",
     .help = "Where to write (for a report, by default vsel-report.html; - is standard output)",
     .letter = 'o'},
    {"format", TEXT, AT(format), "csv|aslib", .help = "The format (default: csv)"},
    {"logic", TEXTS, AT(logics), "LOGIC",
     .help = "Use only this logic or property; may be repeated"},
    {"map", TEXTS, AT(mappings), "IMPORTED=INSTALLED",
     .help = "Let an imported solver stand for an installed one; may be repeated"},
    {"split", TEXT, AT(split), "random|grouped|own|rows",
     .help = "Folds of inputs, of whole families, that came with the data, or of single runs"},
    {"folds", G_OPTION_ARG_INT, AT(folds), "N", "The number of folds (default: 5)", .least = 2},
    {"test", TEXT, AT(test), "NAME", .help = "Score on this data set instead of on folds"},
    {"seed", G_OPTION_ARG_INT, AT(seed), "N", "The seed of all random choices (default: 0)",
     .least = 0},
    {"limit", G_OPTION_ARG_INT, AT(limit), "N", "How many checks to list (default: 20)",
     .least = 1},
    {"conflicts", G_OPTION_ARG_NONE, AT(conflicts), .help = "List only conflicts"},
    {"winners", G_OPTION_ARG_NONE, AT(winners), .help = "Count who won under each label"},
    {"settle", G_OPTION_ARG_INT, AT(settle), "N", "Trust the solvers of this conflict again",
     .least = 1},
    {"verdict", TEXT, AT(verdict), "VERDICT",
     .help = "The right one; the programs that gave another stay in doubt"},
    {"again", G_OPTION_ARG_NONE, AT(again), .help = "Also run what the data set has already"},
    {"no-summary", G_OPTION_ARG_NONE, AT(no_summary), .help = "Leave out the last line's counts"},
    {"slurm", TEXT, AT(slurm), "DIR",
     .help = "Run as a Slurm job array, through this folder that all nodes see", .is_own = true},
    {"per-job", G_OPTION_ARG_INT, AT(per_job), "N", "The inputs of each job (default: 10)",
     .least = 1, .is_own = true},
    {"sbatch", TEXTS, AT(sbatch), "OPTION",
     .help = "Give sbatch this too, as in --sbatch=--time=30; may be repeated", .is_own = true},
    {"socket", TEXT, AT(socket), "PATH",
     .help = "The daemon's socket (default: $VSEL_SOCKET, the system's, then your own)",
     .is_own = true},
    {"json", G_OPTION_ARG_NONE, AT(json), .help = "Print one JSON object a line"},
};

#define OF_PROGRAMS " property data-model function include define compile-commands link"
#define OF_BATCHES " no-summary slurm per-job sbatch"
#define OF_COMPARISONS                                                                             \
    "dataset method plan no-overhead logic solver split folds test cores timeout seed"

static const struct command commands[] = {
    {"solve", command_solve, "FILE|DIR...",
     "timeout solver cores memory no-cache cross-check label record replay" OF_BATCHES,
     "Solve SMT-LIB scripts; - is standard input", TAKES_SCRIPTS},
    {"verify", command_solve, "FILE|DIR...",
     "timeout solver cores memory no-cache cross-check label assume-harmless parts "
     "witness" OF_PROGRAMS OF_BATCHES,
     "Verify C programs: .c, .i, or SV-COMP's .yml", TAKES_TASKS},
    {"select", command_select, "FILE|DIR...", "model cores timeout explain parts" OF_PROGRAMS,
     "Show the plan for each input, without running it", TAKES_BOTH},
    {"features", command_features, "FILE|DIR...", "graph" OF_PROGRAMS,
     "Show the features of each script or C program", TAKES_BOTH},
    {"collect", command_collect, "FILE|DIR...",
     "dataset! timeout memory solver grid seed again assume-harmless" OF_PROGRAMS OF_BATCHES,
     "Run every eligible solver on every input, to learn from", TAKES_BOTH},
    {"import", command_import, "RESULTS...", "dataset! inputs timeout solvers",
     .summary = "Add runs from CSV, BenchExec, ASlib, MachSMT or Sibyl to the log"},
    {"export", command_export, "", "dataset output! format logic solver timeout",
     .summary = "Write runs and features into a folder, as CSV or ASlib"},
    {"train", command_train, "", "dataset method plan extend split cores logic solver map seed",
     .summary = "Train a model on a data set, or on all that has run here"},
    {"evaluate", command_evaluate, "", OF_COMPARISONS,
     .summary = "Replay plans on recorded runs, beside the baselines"},
    {"report", command_report, "", "output " OF_COMPARISONS,
     .summary = "Write an HTML page on a data set, or on the daemon's own traffic"},
    {"status", command_status, "", "watch",
     .summary = "Show what the daemon is doing and what it holds"},
    {"solvers", command_solvers, "", "all", .summary = "List the solvers, and why any is left out"},
    {"history", command_history, "", "limit conflicts label winners",
     .summary = "List the latest checks and their runs"},
    {"model", command_model, MODEL_ARGUMENTS, "",
     .summary = "List the models and the decisions on them, or choose the one that serves"},
    {"conflicts", command_conflicts, "", "settle verdict",
     .summary = "List the conflicts that put solvers in doubt, or settle one"},
    {"merge", command_merge, "STATE_DIR|DATABASE...", "",
     .summary = "Add other daemons' logs to this one, to train on"},
    {"drop", command_drop, "", "dataset!", .summary = "Remove a data set from the log"},
    {"cancel", command_cancel, "[REQUEST...]", "all label",
     .summary = "Cancel requests that status lists"},
    {"backup", command_backup, "DIR", "",
     .summary = "Copy the log and the models into a new folder, while the daemon runs"},
    {"metrics", command_metrics, "", "", .summary = "Print the daemon's counters for Prometheus"},
    {"doctor", command_doctor, "", "",
     .summary = "Look for mistakes in the set-up, and say how to mend them"},
    {"stop", command_stop, "", "", .summary = "Stop the daemon"},
};

static void print_usage(FILE *out)
{
    fputs("Usage: vselctl COMMAND [OPTION...]\n\n", out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\nEach command has --help, --json and --socket.\n"
          "Exit status: 0 success, 1 an unknown verdict, 2 bad input or usage,\n"
          "3 the daemon failed or cannot be reached, 4 a conflict,\n"
          "10 verify found a property to be false.\n",
          out);
}

static bool lists(const struct command *command, const struct option *option, const char *mark)
{
    g_autofree char *all = g_strconcat(" ", command->options, " socket json ", NULL);
    g_autofree char *word = g_strconcat(" ", option->name, mark, " ", NULL);
    return strstr(all, word);
}

static void *member(struct cli *cli, const struct option *option)
{
    return (char *)cli + option->offset;
}

static void check_option(struct cli *cli, const struct command *command,
                         const struct option *option)
{
    if (lists(command, option, "!") && !*(char **)member(cli, option))
        cli_fail(cli, EXIT_BAD_INPUT, "%s needs --%s %s", command->name, option->name,
                 option->value);
    if (option->type == G_OPTION_ARG_DOUBLE && !(*(double *)member(cli, option) >= 0))
        cli_fail(cli, EXIT_BAD_INPUT, "--%s cannot be negative", option->name);
    if (option->type == G_OPTION_ARG_INT) {
        int *number = member(cli, option);
        if (*number == G_MININT)
            *number = 0;
        else if (*number < option->least)
            cli_fail(cli, EXIT_BAD_INPUT, "--%s must be at least %d", option->name, option->least);
    }
}

static void parse(struct cli *cli, const struct command *command, int argc, char **argv)
{
    GOptionEntry entries[G_N_ELEMENTS(options) + 2] = {
        {G_OPTION_REMAINING, .arg = TEXTS, .arg_data = &cli->arguments}};
    size_t count = 1;
    for (const struct option *option = options; option < options + G_N_ELEMENTS(options);
         option++) {
        if (option->type == G_OPTION_ARG_INT)
            *(int *)member(cli, option) = G_MININT;
        if (lists(command, option, "") || lists(command, option, "!"))
            entries[count++] = (GOptionEntry){option->name,
                                              option->letter,
                                              .arg = option->type,
                                              .arg_data = member(cli, option),
                                              .description = option->help,
                                              .arg_description = option->value};
    }
    g_autofree char *name = g_strconcat("vselctl ", command->name, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_option_context_set_summary(context, command->summary);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &failure)) {
        cli_fail(cli, EXIT_BAD_INPUT, "%s; see %s --help", failure->message, name);
        return;
    }

    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        check_option(cli, command, &options[i]);
    size_t given = cli_count(cli->arguments);
    if (!*command->arguments && given)
        cli_fail(cli, EXIT_BAD_INPUT, "%s takes only options, not %s", command->name,
                 cli->arguments[0]);
    else if (*command->arguments && *command->arguments != '[' && given != 1 &&
             !(given && strstr(command->arguments, "...")))
        cli_fail(cli, EXIT_BAD_INPUT, "usage: %s %s", name, command->arguments);
}

/* --socket and --json may come before the command's name. */
static int find_name(int argc, char **argv)
{
    int at = 1;
    while (at < argc && (g_str_has_prefix(argv[at], "--socket") || g_str_equal(argv[at], "--json")))
        at += 1 + g_str_equal(argv[at], "--socket");
    return at;
}

/* As for a compiler, -Idir is -I dir. */
static GPtrArray *split_letters(int argc, char **argv)
{
    GPtrArray *words = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    bool past_options = false;
    for (int i = 0; i < argc; i++) {
        bool attached = !past_options &&
                        (g_str_has_prefix(argv[i], "-I") || g_str_has_prefix(argv[i], "-D")) &&
                        argv[i][2];
        past_options |= g_str_equal(argv[i], "--");
        if (attached)
            g_ptr_array_add(words, (char *)(argv[i][1] == 'I' ? "-I" : "-D"));
        g_ptr_array_add(words, argv[i] + (attached ? 2 : 0));
    }
    return words;
}

static void pass_on(struct cli *cli, const struct option *option)
{
    void *value = member(cli, option);
    const char *name = option->name;
    if (option->type == G_OPTION_ARG_NONE && *(gboolean *)value)
        g_ptr_array_add(cli->words, g_strdup_printf("--%s", name));
    if (option->type == G_OPTION_ARG_INT && *(int *)value)
        g_ptr_array_add(cli->words, g_strdup_printf("--%s=%d", name, *(int *)value));
    if (option->type == G_OPTION_ARG_DOUBLE && *(double *)value > 0)
        g_ptr_array_add(cli->words, g_strdup_printf("--%s=%.17g", name, *(double *)value));
    if (option->type == TEXT && *(char **)value)
        g_ptr_array_add(cli->words, g_strdup_printf("--%s=%s", name, *(char **)value));
    for (size_t i = 0; option->type == TEXTS && i < cli_count(*(char ***)value); i++)
        g_ptr_array_add(cli->words, g_strdup_printf("--%s=%s", name, (*(char ***)value)[i]));
}

static void run_on_slurm(struct cli *cli, const struct command *command)
{
    cli->words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(cli->words, g_strdup(command->name));
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (!options[i].is_own)
            pass_on(cli, &options[i]);
    slurm_run(cli);
}

static void run(struct cli *cli, const struct command *command, int argc, char **argv)
{
    g_autoptr(GPtrArray) words = split_letters(argc, argv);
    cli->takes = command->takes;
    parse(cli, command, (int)words->len, (char **)words->pdata);
    if (cli->data_model && g_ascii_strcasecmp(cli->data_model, "ILP32") != 0 &&
        g_ascii_strcasecmp(cli->data_model, "LP64") != 0)
        cli_fail(cli, EXIT_BAD_INPUT, "--data-model must be ILP32 or LP64, not %s",
                 cli->data_model);
    if (!cli->slurm && (cli->per_job || cli->sbatch))
        cli_fail(cli, EXIT_BAD_INPUT, "--per-job and --sbatch go with --slurm");
    if (!cli->status && cli->slurm)
        run_on_slurm(cli, command);
    else if (!cli->status)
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
