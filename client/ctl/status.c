/* The commands status and conflicts. */
#include "base/savings.h"
#include "client/ctl/activity.h"
#include "client/ctl/cache.h"
#include "client/ctl/commands.h"
#include "client/ctl/print.h"

#include <inttypes.h>

/* The daemon estimates the time saved once it has this many sample runs: requests, drawn at random,
 * that it has run again with every solver. */

#define INDENT "          "

static void describe_conflict(const Vsel__Conflict *conflict, GString *out)
{
    g_autoptr(GString) suspects = g_string_new(conflict->suspects);
    g_string_replace(suspects, ",", ", ", 0);
    g_string_append_printf(out, "conflict  %" PRIu64 "%s: %s, on %s\n", conflict->conflict,
                           conflict->settled ? " (settled)" : "", conflict->reason, conflict->file);
    if (suspects->len)
        g_string_append_printf(out,
                               INDENT "In quarantine for %s: %s\n" INDENT
                                      "Their verdicts count only if another solver agrees.\n",
                               *conflict->logic ? conflict->logic : "all inputs", suspects->str);
    if (*conflict->reproducer)
        g_string_append_printf(out, INDENT "To reproduce it: %s\n", conflict->reproducer);
}

static void describe_savings(const Vsel__Learning *learning, bool self_learning, GString *out)
{
    g_string_append(out, INDENT "Time saved: ");
    if (!*learning->best_solver) {
        if (!self_learning)
            g_string_append(out, "not measured, since audits are off\n");
        else if (learning->uniform_audits < SAVINGS_MIN_AUDITS)
            g_string_append_printf(out, "not measured yet (%u of the %d random audits needed)\n",
                                   learning->uniform_audits, SAVINGS_MIN_AUDITS);
        else
            g_string_append(out, "not measured yet\n");
        return;
    }
    if (learning->saved_low < 0 && learning->saved_high > 0)
        g_string_append(out, "not clear yet; so far ");
    else if (learning->saved < 0)
        g_string_append(out, "none; ");
    print_saving(out, learning->saved);
    g_string_append_printf(out,
                           " time than %s, the best single solver\n" INDENT
                           "(PAR-2 on %u sample runs; 95%% interval: ",
                           learning->best_solver, learning->uniform_audits);
    print_saving(out, learning->saved_low);
    g_string_append(out, " to ");
    print_saving(out, learning->saved_high);
    g_string_append(out, ")\n");
}

static void describe_learning(const Vsel__Status *status, const Vsel__Learning *learning,
                              GString *out)
{
    bool is_smt = g_str_equal(learning->kind, "smt");
    const char *selector = is_smt ? status->model : status->c_model;
    g_string_append_printf(out, "%-9s ", is_smt ? "SMT" : "C");
    if (*selector)
        g_string_append_printf(out, "uses the selector %s", selector);
    else if (learning->shipped)
        g_string_append(out, "uses the selector that comes with vsel");
    else
        g_string_append(out, "uses the built-in schedule, not a trained selector");
    if (learning->frozen)
        g_string_append(out, "; frozen until `vselctl model thaw`");
    else if (*learning->challenger)
        g_string_append_printf(out, "; %s is on trial to replace it", learning->challenger);
    g_string_append_c(out, '\n');
    describe_savings(learning, status->self_learning, out);
}

static void describe_sandbox(const Vsel__Sandbox *sandbox, GString *out)
{
    g_string_append_printf(out, "sandbox   %s%s\n",
                           *sandbox->gap ? "solvers are not isolated: " : "solvers are isolated",
                           sandbox->gap);
    g_autofree char *landlock = sandbox->landlock
                                    ? g_strdup_printf("Landlock %u", sandbox->landlock)
                                    : g_strdup("no Landlock");
    g_string_append_printf(
        out, "  kernel  %s; %sseccomp; %s\n", landlock, sandbox->seccomp ? "" : "no ",
        sandbox->cgroup ? "a cgroup for each run"
                        : "no delegated cgroup, so limits are checked every 40 ms");
}

static void describe_fleet(const Vsel__Fleet *fleet, GString *out)
{
    g_string_append_printf(out, "fleet     %sconnected to %s\n", fleet->connected ? "" : "not ",
                           fleet->url);
    if (!g_str_equal(fleet->cache, "off"))
        g_string_append_printf(out,
                               "  cache   %s: %" PRIu64 " hits, %" PRIu64 " misses, %" PRIu64
                               " entries written\n",
                               fleet->cache, fleet->hits, fleet->misses, fleet->writes);
    if (fleet->offload)
        g_string_append_printf(out,
                               "  offload %u cores borrowed now, %" PRIu64 " so far; %" PRIu64
                               " lost to failures\n",
                               fleet->borrowed_cores, fleet->borrowed, fleet->lost);
    if (fleet->work)
        g_string_append_printf(out, "  work    %u cores lent now, %" PRIu64 " so far\n",
                               fleet->lent_cores, fleet->lent);
}

static void describe_status(const Vsel__Status *status, GString *out)
{
    g_string_printf(out,
                    "vseld %s, process %u, up for %.0f s\n"
                    "socket    %s\nstate     %s\nsettings  %s\n"
                    "cores     %u of %u busy\n"
                    "requests  %u running, %u waiting\n"
                    "solvers   %u configurations usable%s\n",
                    status->version, status->pid, status->uptime_s, status->socket,
                    status->state_dir, status->config, status->busy_cores, status->cores,
                    status->running, status->waiting, status->solvers,
                    status->vetting ? "; new ones are taking their self-test" : "");
    g_string_append_printf(
        out, "checked   %" PRIu64 " of %" PRIu64 " sat answers; %" PRIu64 " bad models caught\n",
        status->checked_answers, status->sat_answers, status->caught_answers);
    if (status->cache)
        cache_describe_hits(status->cache, g_string_append(out, "cache     "));
    if (status->fleet)
        describe_fleet(status->fleet, out);
    describe_sandbox(status->sandbox, out);
    for (size_t i = 0; i < status->n_learning; i++)
        describe_learning(status, status->learning[i], out);
    if (status->self_learning)
        g_string_append_printf(out,
                               "audits    %" PRIu64
                               " done, %u waiting (reruns on idle cores, to learn from)\n"
                               "CPU time  %.0f s for requests, %.0f s for audits and retraining\n",
                               status->audits, status->pending_audits + status->owed_audits,
                               status->served_cpu_s, status->background_cpu_s);
    else
        g_string_append(
            out, "audits    off (the setting self_learning), so vsel does not learn by itself\n");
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
        cli_fail(cli, EXIT_BAD_INPUT, "--verdict needs --settle");
    if (cli->status ||
        !cli_ask(cli, FRAME_REQUEST(CONFLICTS, conflicts, &conflicts), NULL, &replies))
        return;
    if (cli->json) {
        print_replies(replies, true, NULL);
        return;
    }
    g_autoptr(GString) text = g_string_new(replies->len ? "" : "No solver is in quarantine.\n");
    for (size_t i = 0; i < replies->len; i++)
        describe_conflict(((Vsel__Reply *)replies->pdata[i])->conflict, text);
    if (replies->len && !options->settle)
        g_string_append(
            text, "\nTo end a quarantine: vselctl conflicts --settle N [--verdict CORRECT]\n");
    print_text("%s", text->str);
}
