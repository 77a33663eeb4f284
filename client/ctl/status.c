/* status and conflicts. */
#include "client/ctl/activity.h"
#include "client/ctl/commands.h"
#include "client/ctl/print.h"

#include <inttypes.h>
#include <stdio.h>

static void describe_conflict(const Vsel__Conflict *conflict, GString *out)
{
    g_string_append_printf(out, "conflict  %" PRIu64 "%s: %s, on %s\n", conflict->conflict,
                           conflict->settled ? " (settled)" : "", conflict->reason, conflict->file);
    g_string_append_printf(out, "          a second opinion is needed %s%s for %s\n",
                           *conflict->logic ? "in " : "everywhere", conflict->logic,
                           conflict->suspects);
    if (*conflict->reproducer)
        g_string_append_printf(out, "          reproducer: %s\n", conflict->reproducer);
}

static void describe_learning(const Vsel__Learning *learning, const char *model, GString *out)
{
    bool is_smt = g_str_equal(learning->kind, "smt");
    g_string_append_printf(out, "%-9s %s", is_smt ? "SMT model" : "C model",
                           *model ? model : "none; the fixed schedules serve");
    if (learning->frozen)
        g_string_append(out, "; frozen");
    else if (*learning->challenger)
        g_string_append_printf(out, "; %s is on trial", learning->challenger);
    g_string_append(out, "\n  saves   ");
    if (!*learning->best_solver) {
        g_string_append_printf(out, "cannot tell yet, from %u uniform audits\n",
                               learning->uniform_audits);
        return;
    }
    g_string_append_printf(
        out,
        "%s%.0f%% of the PAR-2 of %s, the best single solver (%.0f%% to %.0f%%; %u uniform "
        "audits)\n",
        learning->saved_low < 0 && learning->saved_high > 0 ? "cannot tell yet; so far " : "",
        100 * learning->saved, learning->best_solver, 100 * learning->saved_low,
        100 * learning->saved_high, learning->uniform_audits);
}

static void describe_sandbox(const Vsel__Sandbox *sandbox, GString *out)
{
    g_string_append_printf(out, "sandbox   %s%s\n",
                           *sandbox->gap ? "runs are not isolated: " : "runs are isolated",
                           sandbox->gap);
    g_autofree char *landlock = sandbox->landlock
                                    ? g_strdup_printf("Landlock %u", sandbox->landlock)
                                    : g_strdup("no Landlock");
    g_string_append_printf(
        out, "  kernel  %s; %sseccomp; %s\n", landlock, sandbox->seccomp ? "" : "no ",
        sandbox->cgroup ? "a cgroup for each run"
                        : "no delegated cgroup, so limits are checked every 40 ms");
}

static void describe_status(const Vsel__Status *status, GString *out)
{
    g_string_printf(out,
                    "vseld %s, process %u, up for %.0f s\n"
                    "socket    %s\nstate     %s\nsettings  %s\n"
                    "cores     %u of %u busy; %u running, %u waiting\n"
                    "solvers   %u usable%s\n",
                    status->version, status->pid, status->uptime_s, status->socket,
                    status->state_dir, status->config, status->busy_cores, status->cores,
                    status->running, status->waiting, status->solvers,
                    status->vetting ? "; new ones are being tried" : "");
    describe_sandbox(status->sandbox, out);
    for (size_t i = 0; i < status->n_learning; i++)
        describe_learning(status->learning[i], i ? status->c_model : status->model, out);
    if (status->self_learning)
        g_string_append_printf(
            out, "audits    %" PRIu64 " made, %u to come; %.0f s of CPU, to %.0f s for serving\n",
            status->audits, status->pending_audits, status->background_cpu_s, status->served_cpu_s);
    else
        g_string_append(out, "audits    off, by the setting self_learning\n");
    g_string_append_printf(out, "log       %" PRIu64 " requests, %" PRIu64 " conflicts, %.1f MiB\n",
                           status->logged_requests, status->conflicts,
                           (double)status->log_bytes / (1 << 20));
    for (size_t i = 0; i < status->n_datasets; i++)
        g_string_append_printf(out, "data set  %s: %u inputs, %s\n", status->datasets[i]->name,
                               status->datasets[i]->inputs,
                               status->datasets[i]->imported ? "imported" : "collected");
    for (size_t i = 0; i < status->n_open_conflicts; i++)
        describe_conflict(status->open_conflicts[i], out);
    for (size_t i = 0; i < status->n_problems; i++)
        g_string_append_printf(out, "problem   %s\n", status->problems[i]);
    activity_describe(status, out);
}

void command_status(struct cli *cli)
{
    if (cli->options.status.watch) {
        activity_watch(cli);
        return;
    }
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask_status(cli, &replies))
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    if (cli->json)
        print_replies(replies, true, NULL);
    else
        describe_status(((Vsel__Reply *)replies->pdata[0])->status, text);
    print_text("%s", text->str);
}

void command_conflicts(struct cli *cli)
{
    const struct conflicts_options *options = &cli->options.conflicts;
    Vsel__Conflicts conflicts = VSEL__CONFLICTS__INIT;
    conflicts.settle = (uint64_t)options->settle;
    conflicts.verdict = options->verdict;
    g_autoptr(GPtrArray) replies = NULL;
    if (options->verdict && !options->settle)
        cli_fail(cli, EXIT_BAD_INPUT, "--verdict goes with --settle");
    if (cli->status ||
        !cli_ask(cli, FRAME_REQUEST(CONFLICTS, conflicts, &conflicts), NULL, &replies))
        return;
    if (cli->json) {
        print_replies(replies, true, NULL);
        return;
    }
    g_autoptr(GString) text = g_string_new(replies->len ? "" : "No solver is in doubt.\n");
    for (size_t i = 0; i < replies->len; i++)
        describe_conflict(((Vsel__Reply *)replies->pdata[i])->conflict, text);
    print_text("%s", text->str);
}
