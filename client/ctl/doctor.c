/* The command doctor. Each finding states a fact about the set-up. A note or a fault also says how
 * to fix it. */
#include "base/paths.h"
#include "build_config.h"
#include "client/ctl/commands.h"
#include "client/ctl/print.h"
#include "client/ctl/reason.h"

#include <errno.h>
#include <unistd.h>

#define GIB (1024.0 * 1024 * 1024)
#define LEAST_FREE_GIB 0.25

enum level { FINE, NOTE, FAULT };

__attribute__((format(printf, 5, 6))) static void say(struct cli *cli, enum level level,
                                                      const char *topic, const char *remedy,
                                                      const char *format, ...)
{
    static const char *const words[] = {"ok", "note", "fault"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *finding = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cli_raise(cli, level == FAULT ? EXIT_UNKNOWN : 0);
    if (cli->json) {
        g_autoptr(GString) out = g_string_new(NULL);
        print_json(out,
                   json_pack("{sssssoso}", "level", words[level], "topic", topic, "finding",
                             json_of_text(finding), "remedy", json_of_text(level ? remedy : "")));
        print_flush(out);
        return;
    }
    print_text("%-5s  %-9s %s\n", words[level], topic, finding);
    if (level)
        print_text("%-16s %s\n", "", remedy);
}

static const char *remedy_for_connection(const struct cli *cli, int failure)
{
    const char *named = g_getenv("VSEL_SOCKET");
    if (failure == -EPROTO)
        return "Install the same version of the clients and the daemon, and restart it.";
    if (failure == -EBUSY)
        return "Close some of your other vsel clients, or ask the daemon's administrator for a "
               "higher limit.";
    if (failure == -EACCES)
        return "You need to be in the daemon's submit_group, and able to enter the socket's "
               "folder.";
    if (cli->socket)
        return "Start vseld with the same --socket, or leave the option out.";
    if (named && *named)
        return "VSEL_SOCKET names that socket. Start vseld there, or unset it.";
    return "Fix the problem above. To see it again, run `vseld` in a terminal.";
}

static bool examine_connection(struct cli *cli)
{
    struct error error;
    int r = channel_open(&cli->channel, cli->socket, true, &error);
    if (r < 0) {
        say(cli, FAULT, "daemon", remedy_for_connection(cli, r), "%s", error.message);
        cli_raise(cli, EXIT_DAEMON);
    }
    return r == 0;
}

static void examine_system_daemon(struct cli *cli)
{
    g_autofree char *folder = g_path_get_dirname(PATH_SYSTEM_SOCKET);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return;
    struct channel channel;
    struct error error;
    int r = channel_open(&channel, PATH_SYSTEM_SOCKET, false, &error);
    channel_close(&channel);
    if (r < 0)
        say(cli, NOTE, "daemon",
            r == -EACCES ? "Ask the system daemon's administrator to add you to its submit_group."
                         : "See `systemctl status vsel.socket vsel.service`.",
            "you are using your own daemon, since the system's is not available: %s",
            error.message);
}

/* The fleet's problems are the last of all the daemon's. Returns their number. */
static size_t examine_fleet(struct cli *cli, const Vsel__Fleet *fleet)
{
    if (fleet->connected)
        say(cli, FINE, "fleet", "", "connected to the broker at %s", fleet->url);
    else if (!fleet->n_problems)
        say(cli, NOTE, "fleet", "Try again in a few seconds.", "connecting to %s", fleet->url);
    for (size_t i = 0; i < fleet->n_problems; i++)
        say(cli, FAULT, "fleet",
            "Requests are solved here meanwhile. Check the broker, that daemon, and the setting "
            "fleet.",
            "%s", fleet->problems[i]);
    return fleet->n_problems;
}

static void examine_daemon(struct cli *cli, const Vsel__Status *status)
{
    say(cli, g_str_equal(status->version, VSEL_VERSION) ? FINE : NOTE, "daemon",
        "This client is " VSEL_VERSION ". Restart the daemon after an upgrade.",
        "vseld %s at %s; you %s", status->version, status->socket,
        status->administrator ? "are its administrator" : "may send it requests");
    g_autofree char *own = path_user_socket();
    if (g_str_equal(status->socket, own))
        examine_system_daemon(cli);
    size_t of_fleet = status->fleet ? examine_fleet(cli, status->fleet) : 0;
    for (size_t i = 0; i + of_fleet < status->n_problems; i++)
        say(cli, FAULT, "daemon",
            "Fix that. After changing the settings, send vseld SIGHUP or run `systemctl reload "
            "vsel`.",
            "%s", status->problems[i]);
    if (status->n_open_conflicts)
        say(cli, NOTE, "verdicts",
            "`vselctl conflicts` lists the disagreements, and says how to settle them.",
            "some solvers are in quarantine after disagreeing, so their verdicts count only if "
            "another solver agrees");

    const Vsel__Sandbox *sandbox = status->sandbox;
    say(cli, *sandbox->gap ? FAULT : FINE, "sandbox",
        sandbox->landlock && sandbox->seccomp ? "Turn on the setting sandbox. If a solver needs "
                                                "more files, list them in sandbox_reads."
                                              : "Use a kernel with Landlock and seccomp. A "
                                                "container must also allow their system calls.",
        "solvers are %sisolated%s%s", *sandbox->gap ? "not " : "", *sandbox->gap ? ": " : "",
        sandbox->gap);
}

static void examine_machine(struct cli *cli, const Vsel__Status *status)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    double memory_gib = (double)sysconf(_SC_PHYS_PAGES) * getpagesize() / GIB;
    say(cli, status->cores > cores ? FAULT : FINE, "cores",
        "Lower the setting cores. When solvers share a core, vsel learns from wrong runtimes.",
        "vsel uses %u of the machine's %ld cores", status->cores, cores);
    say(cli, (double)status->memory_bytes / GIB > memory_gib ? FAULT : FINE, "memory",
        "Lower the setting memory_mib, or the kernel may kill any process when memory runs out.",
        "solvers may take %.1f of the machine's %.1f GiB", (double)status->memory_bytes / GIB,
        memory_gib);
    say(cli, (double)status->free_bytes / GIB < LEAST_FREE_GIB ? FAULT : FINE, "disk",
        "Make room there, or lower max_log_mib. On a full disk nothing is logged.",
        "%.2f GiB free for %s", (double)status->free_bytes / GIB, status->state_dir);
    say(cli, (double)status->free_scratch_bytes / GIB < LEAST_FREE_GIB ? FAULT : FINE, "disk",
        "Make room there, or give the daemon another TMPDIR. Verifiers need it.",
        "%.2f GiB free for the daemon's temporary files", (double)status->free_scratch_bytes / GIB);
}

/* What the solver is good for and how to get it, as far as its profile says. */
static char *advice_on(const Vsel__Solver *solver, const Vsel__Status *status)
{
    GString *advice = g_string_new(NULL);
    if (*solver->good_for)
        g_string_append_printf(advice, "It is good for %s. ", solver->good_for);
    g_string_append_printf(advice, "To get it, %s",
                           *solver->get ? solver->get : "install it on the daemon's PATH");
    if (g_str_equal(status->socket, PATH_SYSTEM_SOCKET) &&
        g_str_has_suffix(solver->get, "vsel-get-solvers"))
        g_string_append(advice, " --system as root");
    return g_string_free(g_string_append_c(advice, '.'), FALSE);
}

/* Reports a solver that is missing, old or broken. Returns whether the daemon can run it. */
static bool examine_solver(struct cli *cli, const char *topic, const Vsel__Solver *solver,
                           const Vsel__Status *status)
{
    g_autofree char *advice = advice_on(solver, status);
    if (strstr(solver->reason, "setting solvers_o"))
        return false;
    if (strstr(solver->reason, "the whole sandbox")) {
        say(cli, NOTE, topic, "It comes on with the sandbox.", "%s is off: %s", solver->solver,
            solver->reason);
        return false;
    }
    if (strstr(solver->reason, "was not found")) {
        say(cli, NOTE, topic, advice, "%s is missing", solver->solver);
        return false;
    }
    if (!*solver->version || strstr(solver->reason, "older than")) {
        say(cli, FAULT, topic,
            *solver->version ? advice : "Repair it, or turn it off with the setting solvers_off.",
            "%s is installed but not usable: %s", solver->solver, solver->reason);
        return false;
    }
    if (strverscmp(solver->version, solver->current_version) < 0)
        say(cli, NOTE, topic, advice, "%s %s is old; %s or later is better", solver->solver,
            solver->version, solver->current_version);
    return true;
}

/* Reports on the SMT solvers or the C verifiers. Only each solver's first configuration is
 * examined. */
static void examine_solvers(struct cli *cli, const GPtrArray *replies, const char *kind,
                            const Vsel__Status *status)
{
    bool is_smt = g_str_equal(kind, "smt");
    const char *topic = is_smt ? "solvers" : "verifiers", *profile = "";
    g_autoptr(GString) names = g_string_new(NULL);
    unsigned count = 0;
    for (size_t i = 0; i < replies->len; i++) {
        const Vsel__Solver *solver = ((Vsel__Reply *)replies->pdata[i])->solver;
        if (!g_str_equal(solver->kind, kind) || g_str_equal(solver->profile, profile))
            continue;
        profile = solver->profile;
        if (examine_solver(cli, topic, solver, status))
            g_string_append_printf(names, "%s%s %s", count++ ? ", " : "", solver->solver,
                                   solver->version);
    }
    say(cli,
        count > 1          ? FINE
        : count || !is_smt ? NOTE
                           : FAULT,
        topic, "vsel needs at least two to choose from. vsel-get-solvers downloads several.",
        "in use: %s", count ? names->str : "none");
}

static void examine_answers(struct cli *cli)
{
    g_autoptr(GString) script =
        g_string_new("(set-logic QF_UF)(declare-const p Bool)(assert p)(check-sat)"
                     "(assert (not p))(check-sat)");
    Vsel__Solve solve = VSEL__SOLVE__INIT;
    solve.name = (char *)"doctor";
    solve.timeout_s = 10;
    solve.no_cache = true;
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_send(cli, FRAME_REQUEST(SOLVE, solve, &solve), solve.name, script, &replies))
        return;
    g_autoptr(GString) said = g_string_new(NULL);
    g_autoptr(GString) details = g_string_new(NULL);
    for (size_t i = 0; i < replies->len; i++) {
        const Vsel__Check *check = ((Vsel__Reply *)replies->pdata[i])->check;
        g_string_append_printf(said, "%s%s", i ? ", then " : "", check->verdict);
        if (!*check->reason)
            continue;
        g_autofree char *headline = reason_lay_out(check, g_string_truncate(details, 0));
        g_string_append_printf(said, ": %s", cli->json ? check->reason : headline);
    }
    say(cli, g_str_equal(said->str, "sat, then unsat") ? FINE : FAULT, "answers",
        "It should give sat, then unsat. `vselctl solvers --json` shows each solver's command "
        "line, to try by hand.",
        "a small test script gives %s", said->str);
    if (!cli->json)
        print_text("%s", details->str);
}

void command_doctor(struct cli *cli)
{
    g_autoptr(GPtrArray) status = NULL;
    g_autoptr(GPtrArray) solvers = NULL;
    if (!examine_connection(cli) || !cli_ask_status(cli, &status) ||
        !cli_ask(cli, FRAME_REQUEST(SOLVERS, solvers, &(Vsel__Solvers)VSEL__SOLVERS__INIT), NULL,
                 &solvers))
        return;
    const Vsel__Status *state = ((Vsel__Reply *)status->pdata[0])->status;
    examine_daemon(cli, state);
    examine_machine(cli, state);
    examine_solvers(cli, solvers, "smt", state);
    examine_solvers(cli, solvers, "c", state);
    g_autofree char *compiler = g_find_program_in_path("gcc");
    if (!compiler)
        say(cli, NOTE, "verifiers", "Install gcc, and gcc-multilib for ILP32.",
            "there is no gcc here to preprocess C");
    examine_answers(cli);
}
