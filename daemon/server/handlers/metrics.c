/* The handler of `metrics`. */
#include "base/clock.h"
#include "exec/proc.h"
#include "server/handlers/handlers.h"

#include <math.h>
#include <unistd.h>

struct family {
    struct request *request;
    const char *name, *type, *help, *label;
};

static void send_sample(struct family family, const char *suffix, const char *label_value,
                        double value)
{
    g_autofree char *name = g_strconcat(family.name, suffix, NULL);
    Vsel__Metric metric = VSEL__METRIC__INIT;
    metric.name = name;
    metric.family = (char *)family.name;
    metric.type = (char *)family.type;
    metric.help = (char *)family.help;
    metric.label = (char *)(label_value ? family.label : NULL);
    metric.label_value = (char *)label_value;
    metric.value = value;
    request_reply(family.request, FRAME_REPLY(METRIC, metric, &metric));
}

struct plain_metric {
    const char *name, *help;
    double value;
};

static void send_each(struct request *request, const struct plain_metric *all, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *type = g_str_has_suffix(all[i].name, "_total") ? "counter" : "gauge";
        send_sample((struct family){request, all[i].name, type, .help = all[i].help}, "", NULL,
                    all[i].value);
    }
}

static void send_plain(struct request *request)
{
    const struct server *server = request->server;
    struct load load = server_load(server);
    struct proc_stat own = {0};
    proc_read_stat(getpid(), &own);
    unsigned problems = 0;
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        problems += server->problems.messages[i] != NULL;
    for (enum trouble trouble = 0; trouble < TROUBLE_COUNT; trouble++)
        problems += health_trouble(&server->fleet.health, trouble) != NULL;
    const struct plain_metric all[] = {
        {"vsel_uptime_seconds", "Time since the daemon started.",
         clock_now_s() - server->started_s},
        {"vsel_cores", "Cores that solvers may use.", server->scheduler.cores},
        {"vsel_busy_cores", "Cores that requests have.", load.busy_cores},
        {"vsel_background_cores", "Cores that audits and retraining have.", load.background_cores},
        {"vsel_running", "Races that have a core.", load.running},
        {"vsel_queued", "Races that wait for a core.", load.waiting},
        {"vsel_connections", "Open connections.", server->connections.length},
        {"vsel_processes", "Supervised programs, waiting ones too.",
         server->processes.processes.length},
        {"vsel_solver_memory_bytes", "Memory of those.",
         (double)process_pool_bytes(&server->processes)},
        {"vsel_solver_memory_limit_bytes", "The setting memory_mib.",
         (double)server->processes.executor.memory_bytes},
        {"vsel_daemon_memory_bytes", "Resident memory of the daemon.", (double)own.memory_bytes},
        {"vsel_problems", "Problems that status reports.", problems},
        {"vsel_doubts", "Solvers in quarantine after a conflict, by logic.",
         server->online.conflicts.quarantines->len},
        {"vsel_cached_checks_total", "Checks answered from the cache.",
         (double)server->metrics.cached},
        {"vsel_caught_answers_total", "Times that a solver said sat with a bad model.",
         (double)server->metrics.runs[RUN_BAD_MODEL]},
        {"vsel_audits_total", "Audits that have finished.",
         (double)server->online.auditor.finished},
        {"vsel_background_cpu_seconds_total", "CPU time of audits and retraining.",
         server->online.auditor.background_cpu_s},
    };
    send_each(request, all, G_N_ELEMENTS(all));
}

static void send_fleet(struct request *request)
{
    const struct fleet *fleet = &request->server->fleet;
    const uint64_t *counts = fleet->health.counts;
    const struct plain_metric all[] = {
        {"vsel_fleet_connected", "Whether the broker is in reach.",
         broker_is_connected(fleet->broker)},
        {"vsel_fleet_borrowed_cores", "Cores of other daemons in use.", fleet->borrowing.held},
        {"vsel_fleet_lent_cores", "Cores that other daemons use.", fleet->lending.loans.length},
        {"vsel_fleet_borrowed_total", "Cores that were borrowed.", (double)counts[FLEET_BORROWED]},
        {"vsel_fleet_lost_total", "Of those, the ones whose worker failed.",
         (double)counts[FLEET_LOST]},
        {"vsel_fleet_lent_total", "Cores that were lent.", (double)counts[FLEET_LENT]},
        {"vsel_fleet_recalled_total", "Of those, the ones taken back for a user here.",
         (double)counts[FLEET_RECALLED]},
        {"vsel_fleet_cache_hits_total", "Look-ups that found a shared entry.",
         (double)counts[FLEET_HITS]},
        {"vsel_fleet_cache_misses_total", "Look-ups that found none.",
         (double)counts[FLEET_MISSES]},
        {"vsel_fleet_cache_writes_total", "Entries that the broker has stored.",
         (double)counts[FLEET_WRITES]},
        {"vsel_fleet_cache_failures_total", "Look-ups and writes that failed.",
         (double)counts[FLEET_CACHE_FAILURES]},
    };
    send_each(request, all, G_N_ELEMENTS(all));

    static const char *const parts[TROUBLE_COUNT] = {"broker", "permission", "cache", "worker",
                                                     "asker"};
    struct family family = {request, "vsel_fleet_problem", "gauge",
                            "Whether status reports a problem with that part of the fleet.",
                            "with"};
    for (enum trouble trouble = 0; trouble < TROUBLE_COUNT; trouble++)
        send_sample(family, "", parts[trouble], health_trouble(&fleet->health, trouble) != NULL);
}

static void send_counters(struct request *request)
{
    static const char *const ends[] = {"ok",   "bad-request", "failed",
                                       "busy", "cancelled",   "forbidden"};
    const struct metrics *metrics = &request->server->metrics;
    struct family family = {request, "vsel_requests_total", "counter", "Requests that have ended.",
                            "end"};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        send_sample(family, "", ends[i], (double)metrics->requests[i]);

    family = (struct family){request, "vsel_checks_total", "counter",
                             "Checks and parts of C tasks.", "verdict"};
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        send_sample(family, "", verdict_name(verdict), (double)metrics->checks[verdict]);

    family = (struct family){request, "vsel_sat_answers_total", "counter",
                             "Answers of sat that did not come from the cache.", "checked"};
    for (enum checked checked = 0; checked <= CHECKED_SECOND_SOLVER; checked++)
        send_sample(family, "", checked_name(checked), (double)metrics->sat_answers[checked]);

    family = (struct family){request, "vsel_runs_total", "counter", "Runs of solvers on checks.",
                             "status"};
    for (enum run_status status = 0; status < RUN_SOLVED; status++)
        send_sample(family, "", run_status_name(status), (double)metrics->runs[status]);

    family = (struct family){request, "vsel_wins_total", "counter",
                             "Verdicts that a solver gave first.", "solver"};
    g_autoptr(GList) solvers =
        g_list_sort(g_hash_table_get_keys(metrics->wins), (GCompareFunc)strcmp);
    for (GList *link = solvers; link; link = link->next)
        send_sample(family, "", link->data, (double)metrics_wins_of(metrics, link->data));
}

static void send_histogram(struct request *request)
{
    const struct metrics *metrics = &request->server->metrics;
    struct family family = {request, "vsel_check_seconds", "histogram",
                            "Time of a check, without its wait for a core.", "le"};
    for (size_t i = 0; i < METRICS_BUCKETS; i++) {
        g_autofree char *bound = g_strdup_printf("%g", metrics_bounds_s[i]);
        send_sample(family, "_bucket", isinf(metrics_bounds_s[i]) ? "+Inf" : bound,
                    (double)metrics->buckets[i]);
    }
    send_sample(family, "_sum", NULL, metrics->check_s);
    send_sample(family, "_count", NULL, (double)metrics->buckets[METRICS_BUCKETS - 1]);
}

static void start(struct request *request)
{
    send_plain(request);
    send_counters(request);
    send_histogram(request);
    if (request->server->setup.target)
        send_fleet(request);
    request_succeed(request);
}

const struct handler metrics_handler = {.start = start};
