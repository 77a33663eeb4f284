#include "client/ctl/command_line.h"

/* An option that means different things to different commands has a row for each meaning. */
struct option {
    const char *name;
    const char *commands; /* that take it, with spaces between; NULL for all */
    GOptionArg type;
    size_t offset;     /* in struct cli */
    const char *value; /* what --help calls its value */
    const char *help;
    int least; /* for a whole number */
    char letter;
    bool required;
    bool local; /* it is not passed on to a Slurm job */
};

#define AT(member) offsetof(struct cli, options.member)

#define SWITCH G_OPTION_ARG_NONE
#define INTEGER G_OPTION_ARG_INT
#define SECONDS G_OPTION_ARG_DOUBLE
#define TEXT G_OPTION_ARG_FILENAME /* bytes as given, whatever the locale */
#define TEXTS G_OPTION_ARG_FILENAME_ARRAY

#define RUNNING "solve verify collect"
#define READING_C "verify collect tune select features"
#define EVALUATING "evaluate report"
#define LEARNING "train " EVALUATING

/* --help lists a command's options in this order. */
static const struct option options[] = {
    /* Running solvers */
    {"dataset", "collect", TEXT, AT(collect.dataset), "NAME",
     "Add the runs to this data set (required)", .required = true},
    {"timeout", RUNNING " select", SECONDS, AT(run.timeout_s), "S",
     .help = "The time limit for each input, in seconds"},
    {"solver", RUNNING, TEXT, AT(run.solver), "NAME",
     .help = "Use only this solver, or those that match this shell pattern"},
    {"cores", "solve verify select", INTEGER, AT(run.cores), "N",
     "The most cores that one input may use", .least = 1},
    {"memory", RUNNING, INTEGER, AT(run.memory_mib), "MIB",
     "The memory limit for each solver, in MiB", .least = 16},
    {"no-cache", "solve verify", SWITCH, AT(run.no_cache),
     .help = "Never answer from an earlier result"},
    {"cross-check", "solve verify", SWITCH, AT(run.cross_check),
     .help = "Accept a verdict only when two different solvers agree"},
    {"label", "solve verify", TEXT, AT(run.label), "TEXT",
     .help = "Tag the requests, such as with a project's name, for `history` and `cancel`"},
    {"record", "solve", TEXT, AT(run.record), "FILE",
     .help = "Note in this file which solver answered each query, for --replay"},
    {"replay", "solve", TEXT, AT(run.replay), "FILE",
     .help = "Give each query only to the solver that --record noted in this file"},

    /* Running another command */
    {"cache", "run", TEXT, AT(wrap.cache), "FILE",
     .help = "Load the cache from this file if it is there, and save it there afterwards"},
    {"keep", "run", TEXT, AT(wrap.keep), "DIR",
     .help = "Save the slow and unknown queries in this folder"},
    {"slow", "run", SECONDS, AT(wrap.slow_s), "S",
     .help = "For --keep, a query is slow from this many seconds on (default: 1)"},

    /* C programs */
    {"property", READING_C, TEXTS, AT(c.properties), "NAME|FILE.prp",
     .help = "What to check; may be repeated (default: what a .yml task lists, or else "
             "assertions,no-undefined-behaviour)"},
    {"data-model", READING_C, TEXT, AT(c.data_model), "ILP32|LP64",
     .help = "The sizes of long and pointers (default: what a .yml task says, or else LP64)"},
    {"function", READING_C, TEXT, AT(c.function), "NAME",
     .help = "The entry point (default: main)"},
    {"include", READING_C, TEXTS, AT(c.includes), "DIR", "Look for headers here too",
     .letter = 'I'},
    {"define", READING_C, TEXTS, AT(c.defines), "NAME[=VALUE]", "Define a macro", .letter = 'D'},
    {"compile-commands", READING_C, TEXT, AT(c.compile_commands), "FILE|DIR",
     "Take each file's flags from this compile_commands.json", .letter = 'p'},
    {"link", READING_C, SWITCH, AT(c.link), .help = "Treat all the files as one program"},
    {"with", READING_C, TEXTS, AT(c.with), "FILE",
     .help = "Link this file into each program; may be repeated"},
    {"assume-harmless", "verify collect tune", TEXTS, AT(c.harmless), "FUNCTION",
     .help = "Assume that this function, which has no body, only returns an arbitrary value; may "
             "be repeated"},
    {"inline", "verify collect tune", TEXTS, AT(c.inlined), "FUNCTION",
     .help = "With contracts, use this function's body and not its contract; may be repeated"},
    {"parts", "verify select", INTEGER, AT(c.parts), "N",
     "Split the assertions into at most N parts, to check in parallel", .least = 1},
    {"unwind", "verify", INTEGER, AT(c.unwind), "N",
     "Only unwind each loop N times, as CBMC's option does", .least = 1},
    {"test", "verify", TEXT, AT(c.test), "FILE.c",
     .help = "Save the counterexample as a C test that fails"},
    {"witness", "verify", TEXT, AT(c.witness), "FILE",
     .help = "Save a witness for SV-COMP: in YAML if the name ends in .yml, or else in GraphML"},
    {"sarif", "verify", TEXT, AT(c.sarif), "FILE",
     .help = "Also write the results in SARIF, for code scanning"},
    {"junit", "verify", TEXT, AT(c.junit), "FILE",
     .help = "Also write the results in JUnit's XML, for test reports"},

    /* Collecting, and looking at inputs */
    {"grid", "collect", INTEGER, AT(collect.grid), "N",
     "Also run N random configurations from each solver's grid of flag combinations", .least = 1},
    {"seed", "collect", INTEGER, AT(collect.seed), "N",
     .help = "The seed for --grid's choice (default: 0)"},
    {"again", "collect", SWITCH, AT(collect.again),
     .help = "Also run the inputs that the data set has already"},
    {"model", "select", TEXT, AT(select.selector), "ID",
     .help = "Plan with this selector, such as m1, using all the solvers that it knows"},
    {"explain", "select", SWITCH, AT(select.explain), .help = "Say why this plan was chosen"},
    {"graph", "features", SWITCH, AT(features.graph),
     .help = "Print the graph that the method sibyl makes of a script, in DOT or JSON"},

    /* Tuning */
    {"budget", "tune", SECONDS, AT(tune.budget_s), "S",
     .help = "How long to tune, in seconds (default: 300)"},
    {"timeout", "tune", SECONDS, AT(run.timeout_s), "S",
     .help = "The time limit for each check, in seconds (default: 2)"},
    {"dataset", "tune", TEXT, AT(collect.dataset), "NAME",
     .help = "With no FILE, tune for the inputs of this data set; log the runs in NAME-tuned"},
    {"seed", "tune", INTEGER, AT(collect.seed), "N", .help = "The seed of the search (default: 0)"},

    /* Importing */
    {"dataset", "import", TEXT, AT(import.dataset), "NAME",
     "Add the runs to this data set (required)", .required = true},
    {"timeout", "import", SECONDS, AT(import.timeout_s), "S",
     .help = "The time limit that the runs had, for MachSMT's and Sibyl's files"},
    {"inputs", "import", TEXT, AT(import.inputs), "DIR",
     .help = "Where the inputs are (default: queries/ beside RESULTS, or else RESULTS' folder)"},
    {"solvers", "import", TEXT, AT(import.solvers), "A,B,...",
     .help = "Name the solvers of a Sibyl label file, in the order of its times"},

    /* Choosing among the logged runs */
    {"dataset", LEARNING " export", TEXT, AT(data.dataset), "NAME",
     .help = "Use the runs of this data set"},
    {"dataset", "drop", TEXT, AT(data.dataset), "NAME", "The data set to remove (required)",
     .required = true},
    {"logic", LEARNING " export", TEXTS, AT(data.logics), "LOGIC",
     .help = "Use only the inputs of this logic or C property; may be repeated"},
    {"solver", LEARNING " export", TEXT, AT(data.solver), "NAME",
     .help = "Use only the runs of this solver, or of those that match this shell pattern"},
    {"timeout", EVALUATING " export", SECONDS, AT(data.timeout_s), "S",
     .help = "Lower the runs' time limit to this, so that slower runs count as timeouts"},

    /* Training and evaluating */
    {"method", "train", TEXTS, AT(learn.methods), "NAME[:KEY=VALUE,...]",
     .help = "The learning method; an unknown name lists them (default: the best of a few)"},
    {"method", EVALUATING, TEXTS, AT(learn.methods), "NAME[:KEY=VALUE,...]",
     .help = "A learning method to compare, or all; may be repeated; an unknown name lists them"},
    {"plan", LEARNING, TEXT, AT(learn.plan), "select|beside|top|schedule",
     .help = "Run the one solver that the method picks, that one beside a fallback, its top pick "
             "for each core, or several solvers in time slices"},
    {"split", "train", TEXT, AT(learn.split), "random|grouped",
     .help = "With no --method, compare methods on folds of random inputs, or of whole families "
             "(the default)"},
    {"split", EVALUATING, TEXT, AT(learn.split), "random|grouped|own|rows",
     .help = "How to form the folds for cross-validation: from random inputs, from whole families "
             "of inputs, as the imported data says, or from single runs"},
    {"cores", "train", INTEGER, AT(learn.cores), "N", "The most cores to train on", .least = 1},
    {"cores", EVALUATING, INTEGER, AT(learn.cores), "N",
     "The cores that each simulated plan has (default: 1)", .least = 1},
    {"seed", LEARNING, INTEGER, AT(learn.seed), "N",
     .help = "The seed of all random choices (default: 0)"},
    {"extend", "train", TEXT, AT(train.extend), "ID",
     .help = "Add the new inputs to this selector, without retraining; only for the method cao-bl"},
    {"map", "train", TEXTS, AT(train.mappings), "IMPORTED=INSTALLED",
     .help = "Treat an imported solver's runs as those of an installed one; may be repeated"},
    {"folds", EVALUATING, INTEGER, AT(evaluate.folds), "N",
     "The number of folds for cross-validation (default: 5)", .least = 2},
    {"test", EVALUATING, TEXT, AT(evaluate.test), "NAME",
     .help = "Test on this other data set, instead of cross-validating"},
    {"no-overhead", EVALUATING, SWITCH, AT(evaluate.no_overhead),
     .help = "Do not count the time for computing features and planning"},

    /* Writing files */
    {"output", "report", TEXT, AT(output.path), "FILE",
     "The file to write (default: vsel-report.html; - is standard output)", .letter = 'o'},
    {"output", "export", TEXT, AT(output.path), "DIR", "The folder to write into (required)",
     .letter = 'o', .required = true},
    {"format", "export", TEXT, AT(output.format), "csv|aslib", .help = "The format (default: csv)"},

    /* Looking after the daemon */
    {"watch", "status", SWITCH, AT(status.watch),
     .help = "Show what is running and queued, every second"},
    {"all", "solvers", SWITCH, AT(solvers.all),
     .help = "Also list the configurations from each solver's grid of flag combinations"},
    {"limit", "history", INTEGER, AT(history.limit), "N", "How many checks to list (default: 20)",
     .least = 1},
    {"label", "history", TEXT, AT(history.label), "TEXT",
     .help = "List only the checks with this label"},
    {"conflicts", "history", SWITCH, AT(history.conflicts),
     .help = "List only the checks on which solvers disagreed"},
    {"winners", "history", SWITCH, AT(history.winners),
     .help = "Count how often each solver won, for each label"},
    {"settle", "conflicts", INTEGER, AT(conflicts.settle), "N",
     "Release the solvers of conflict N from quarantine", .least = 1},
    {"verdict", "conflicts", TEXT, AT(conflicts.verdict), "VERDICT",
     .help = "With --settle, the correct verdict; solvers that gave another stay in quarantine"},
    {"all", "cancel", SWITCH, AT(cancel.all), .help = "Cancel all your requests"},
    {"label", "cancel", TEXT, AT(cancel.label), "TEXT",
     .help = "Cancel your requests that have this label"},

    /* Many inputs */
    {"no-summary", RUNNING " tune", SWITCH, AT(run.no_summary),
     .help = "Leave out the last line, which counts the verdicts"},
    {"slurm", RUNNING " tune", TEXT, AT(slurm.folder), "DIR",
     "Run as a Slurm job array; all nodes must see this folder", .local = true},
    {"per-job", RUNNING " tune", INTEGER, AT(slurm.per_job), "N",
     "How many inputs each Slurm job takes (default: 10)", .least = 1, .local = true},
    {"sbatch", RUNNING " tune", TEXTS, AT(slurm.sbatch), "OPTION",
     "Pass this option to sbatch, as in --sbatch=--time=30; may be repeated", .local = true},

    /* Every command */
    {"socket", NULL, TEXT, offsetof(struct cli, socket), "PATH",
     "The daemon's socket (default: $VSEL_SOCKET, else the system's daemon, else your own)",
     .local = true},
    {"json", NULL, SWITCH, offsetof(struct cli, json),
     .help = "Print JSON, one object on each line"},
};

/* An integer holds this during parsing, to tell an option that was left out from a 0. */
#define NOT_GIVEN G_MININT

static bool takes_option(const struct command *command, const struct option *option)
{
    if (!option->commands)
        return true;
    g_auto(GStrv) names = g_strsplit(option->commands, " ", -1);
    return g_strv_contains((const char *const *)names, command->name);
}

static void *value_of(struct cli *cli, const struct option *option)
{
    return (char *)cli + option->offset;
}

/* Its options end at its first argument. */
static bool takes_command(const struct command *command)
{
    return g_str_has_prefix(command->arguments, "--");
}

/* Splits -Idir and -Dname into two words. Compilers accept that form, but GLib does not. */
static GPtrArray *split_letters(const struct command *command, int argc, char **argv)
{
    GPtrArray *words = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    bool past_options = takes_command(command);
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

static bool read_words(struct cli *cli, const struct command *command, GPtrArray *words)
{
    GOptionEntry entries[G_N_ELEMENTS(options) + 2] = {
        {G_OPTION_REMAINING, .arg = TEXTS, .arg_data = &cli->arguments}};
    size_t count = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        const struct option *option = &options[i];
        if (!takes_option(command, option))
            continue;
        if (option->type == INTEGER)
            *(int *)value_of(cli, option) = NOT_GIVEN;
        entries[count++] = (GOptionEntry){option->name,
                                          option->letter,
                                          .arg = option->type,
                                          .arg_data = value_of(cli, option),
                                          .description = option->help,
                                          .arg_description = option->value};
    }
    g_autofree char *name = g_strconcat("vselctl ", command->name, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_strict_posix(context, takes_command(command));
    g_option_context_add_main_entries(context, entries, NULL);
    int argc = (int)words->len;
    char **argv = (char **)words->pdata;
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &failure))
        cli_fail(cli, EXIT_BAD_INPUT, "%s; see %s --help", failure->message, name);
    return !failure;
}

static void check_option(struct cli *cli, const struct command *command,
                         const struct option *option)
{
    if (option->required && !*(char **)value_of(cli, option))
        cli_fail(cli, EXIT_BAD_INPUT, "%s needs --%s %s", command->name, option->name,
                 option->value);
    if (option->type == SECONDS && !(*(double *)value_of(cli, option) >= 0))
        cli_fail(cli, EXIT_BAD_INPUT, "--%s cannot be negative", option->name);
    if (option->type == INTEGER) {
        int *number = value_of(cli, option);
        if (*number == NOT_GIVEN)
            *number = 0;
        else if (*number < option->least)
            cli_fail(cli, EXIT_BAD_INPUT, "--%s must be at least %d", option->name, option->least);
    }
}

static void check_arguments(struct cli *cli, const struct command *command)
{
    size_t given = cli_count(cli->arguments);
    if (!*command->arguments && given)
        cli_fail(cli, EXIT_BAD_INPUT, "%s takes only options, not %s", command->name,
                 cli->arguments[0]);
    else if (*command->arguments && *command->arguments != '[' && given != 1 &&
             !(given && strstr(command->arguments, "...")))
        cli_fail(cli, EXIT_BAD_INPUT, "usage: vselctl %s %s", command->name, command->arguments);
}

void command_line_parse(struct cli *cli, const struct command *command, int argc, char **argv)
{
    g_autoptr(GPtrArray) words = split_letters(command, argc, argv);
    cli->takes = command->takes;
    if (!read_words(cli, command, words))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (takes_option(command, &options[i]))
            check_option(cli, command, &options[i]);
    check_arguments(cli, command);

    const char *data_model = cli->options.c.data_model;
    if (data_model && g_ascii_strcasecmp(data_model, "ILP32") != 0 &&
        g_ascii_strcasecmp(data_model, "LP64") != 0)
        cli_fail(cli, EXIT_BAD_INPUT, "--data-model must be ILP32 or LP64, not %s", data_model);
    const struct slurm_options *slurm = &cli->options.slurm;
    if (!slurm->folder && (slurm->per_job || slurm->sbatch))
        cli_fail(cli, EXIT_BAD_INPUT, "--per-job and --sbatch need --slurm");
}

static void add_option(GPtrArray *words, const struct option *option, void *value)
{
    const char *name = option->name;
    if (option->type == SWITCH && *(gboolean *)value)
        g_ptr_array_add(words, g_strdup_printf("--%s", name));
    if (option->type == INTEGER && *(int *)value)
        g_ptr_array_add(words, g_strdup_printf("--%s=%d", name, *(int *)value));
    if (option->type == SECONDS && *(double *)value > 0)
        g_ptr_array_add(words, g_strdup_printf("--%s=%.17g", name, *(double *)value));
    if (option->type == TEXT && *(char **)value)
        g_ptr_array_add(words, g_strdup_printf("--%s=%s", name, *(char **)value));
    for (size_t i = 0; option->type == TEXTS && i < cli_count(*(char ***)value); i++)
        g_ptr_array_add(words, g_strdup_printf("--%s=%s", name, (*(char ***)value)[i]));
}

GPtrArray *command_line_for_job(struct cli *cli, const struct command *command)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup(command->name));
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (!options[i].local && takes_option(command, &options[i]))
            add_option(words, &options[i], value_of(cli, &options[i]));
    return words;
}
