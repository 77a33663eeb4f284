/* status. */
#include "base/clock.h"
#include "build_config.h"
#include "exec/descriptors.h"
#include "server/handlers/activity.h"
#include "server/handlers/cache.h"
#include "server/handlers/conflicts.h"
#include "server/handlers/fleet.h"
#include "server/handlers/handlers.h"
#include "server/wire.h"
#include "solve/portfolio.h"
#include "store/audits.h"
#include "store/examples.h"
#include "store/retention.h"

#include <sys/statvfs.h>
#include <unistd.h>

enum { SAVINGS_AUDITS = 1000, MAX_REQUESTS = 200, LEARNING_KINDS = KIND_C + 1 };

struct status {
    GPtrArray *datasets; /* of Vsel__Dataset */
    GPtrArray *conflicts;
    struct log_totals totals;
    uint64_t log_bytes, free_bytes, free_scratch_bytes;
    struct savings savings[LEARNING_KINDS];
};

static void note_dataset(const struct dataset_entry *entry, void *datasets)
{
    Vsel__Dataset *dataset = g_new(Vsel__Dataset, 1);
    vsel__dataset__init(dataset);
    dataset->name = g_strdup(entry->name);
    dataset->imported = entry->imported;
    dataset->inputs = entry->inputs;
    g_ptr_array_add(datasets, dataset);
}

/* Only against the solvers that are installed now. */
static struct savings estimate(const struct config *config, struct database *db, enum kind kind)
{
    g_autoptr(GArray) installed = g_array_new(FALSE, FALSE, sizeof(struct configuration_id));
    g_autoptr(GPtrArray) configurations = configurations_usable(config, kind, true);
    for (size_t i = 0; i < configurations->len; i++) {
        const struct configuration *configuration = configurations->pdata[i];
        g_array_append_vals(installed,
                            &(struct configuration_id){configuration->name,
                                                       configuration->solver->version,
                                                       configuration->all_flags},
                            1);
    }
    struct dataset audits;
    dataset_init(&audits, (const char *const[]){NULL});
    audits.kind = kind;
    struct selection selection = {"", "", .since = audits_uniform_since(db, SAVINGS_AUDITS),
                                  .installed = installed, .audits = UNIFORM_AUDITS};
    examples_load(db, &selection, &audits, &(struct error){""});
    struct savings savings = savings_estimate(&audits);
    dataset_done(&audits);
    return savings;
}

static uint64_t free_bytes(const char *folder)
{
    struct statvfs disk;
    return statvfs(folder, &disk) < 0 ? 0 : (uint64_t)disk.f_bavail * disk.f_frsize;
}

static int read_totals(struct request *request, struct database *db, struct error *error)
{
    (void)error;
    struct status *status = request->state;
    for (enum kind kind = KIND_SMT; kind <= KIND_C; kind++)
        status->savings[kind] = estimate(request->config, db, kind);
    status->free_bytes = free_bytes(request->server->options->state_dir);
    status->free_scratch_bytes = free_bytes(g_get_tmp_dir());
    status->totals = catalog_totals(db);
    status->log_bytes = retention_bytes(db);
    g_ptr_array_extend_and_steal(status->conflicts, list_open_conflicts(request, db));
    catalog_datasets(db, note_dataset, status->datasets);
    return 0;
}

static void count_work(const struct server *server, Vsel__Status *status)
{
    struct load load = server_load(server);
    status->busy_cores = load.busy_cores;
    status->background_cores = load.background_cores;
    status->running = load.running;
    status->waiting = load.waiting;
    g_autoptr(GPtrArray) configurations =
        configurations_usable(server->setup.config, KIND_COUNT, false);
    status->solvers = configurations->len;
    const uint64_t *answers = server->metrics.sat_answers;
    status->checked_answers = answers[CHECKED_MODEL] + answers[CHECKED_SECOND_SOLVER];
    status->sat_answers = status->checked_answers + answers[CHECKED_NO];
    status->caught_answers = server->metrics.runs[RUN_BAD_MODEL];
    const struct auditor *auditor = &server->online.auditor;
    status->self_learning = server->setup.config->settings.self_learning;
    status->vetting = server->online.selftests.job != NULL;
    status->audits = auditor->finished;
    status->pending_audits = auditor->waiting.length + auditor->running.length;
    status->owed_audits = g_hash_table_size(auditor->owed);
    status->served_cpu_s = auditor->served_cpu_s;
    status->background_cpu_s = auditor->background_cpu_s;
}

static Vsel__Learning *describe_learning(const struct config *config, enum kind kind,
                                         const struct active_selectors *active,
                                         const struct savings *savings)
{
    Vsel__Learning *learning = g_new(Vsel__Learning, 1);
    vsel__learning__init(learning);
    learning->kind = g_strdup(kind_name(kind));
    learning->challenger = wire_selector_id(active->rollout.challenger);
    learning->shipped = portfolio_shipped_selector(config, kind) != NULL;
    learning->frozen = active->rollout.frozen;
    learning->uniform_audits = savings->audits;
    learning->best_solver = g_strdup(savings->solver ? savings->solver : "");
    learning->saved = savings->saved;
    learning->saved_low = savings->low;
    learning->saved_high = savings->high;
    return learning;
}

static Vsel__Sandbox describe_sandbox(const struct server *server)
{
    Vsel__Sandbox sandbox = VSEL__SANDBOX__INIT;
    sandbox.landlock = (uint32_t)server->protections.landlock;
    sandbox.seccomp = server->protections.seccomp;
    sandbox.cgroup = server->protections.cgroup != NULL;
    sandbox.gap = (char *)sandbox_gap(&server->protections, &server->setup.config->settings);
    return sandbox;
}

/* `status` has room for them all. */
static void list_problems(const struct server *server, Vsel__Status *status)
{
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        if (server->problems.messages[i])
            status->problems[status->n_problems++] = server->problems.messages[i];
    if (store_is_locked(server->store))
        status->problems[status->n_problems++] =
            (char *)"another program has locked vsel.db; nothing is logged until it lets go";
    if (!status->solvers)
        status->problems[status->n_problems++] =
            (char *)"no solver is usable; `vselctl solvers` says why";
}

static void reply_status(struct request *request)
{
    const struct server *server = request->server;
    const struct status *known = request->state;
    g_autofree char *selector =
        wire_selector_id(active_selector_id(&server->online.selectors.active[KIND_SMT]));
    g_autofree char *c_selector =
        wire_selector_id(active_selector_id(&server->online.selectors.active[KIND_C]));
    g_autofree char *socket = g_utf8_make_valid(server->options->socket, -1);
    g_autofree char *state_dir = g_utf8_make_valid(server->options->state_dir, -1);
    g_autofree char *config = g_utf8_make_valid(server->options->config, -1);
    g_autoptr(GPtrArray) learning = g_ptr_array_new_with_free_func(frame_free);
    for (enum kind kind = KIND_SMT; kind <= KIND_C; kind++)
        g_ptr_array_add(learning, describe_learning(request->config, kind,
                                                    &server->online.selectors.active[kind],
                                                    &known->savings[kind]));
    g_autoptr(GPtrArray) requests = activity_list(request, MAX_REQUESTS);
    Vsel__Sandbox sandbox = describe_sandbox(server);

    Vsel__Status status = VSEL__STATUS__INIT;
    status.version = (char *)VSEL_VERSION;
    status.pid = (uint32_t)getpid();
    status.uptime_s = clock_now_s() - server->started_s;
    status.socket = socket;
    status.state_dir = state_dir;
    status.config = config;
    status.cores = server->scheduler.cores;
    count_work(server, &status);
    status.model = selector;
    status.c_model = c_selector;
    status.logged_requests = (uint64_t)known->totals.requests;
    status.log_bytes = known->log_bytes;
    status.conflicts = (uint64_t)known->totals.conflicts;
    status.n_datasets = known->datasets->len;
    status.datasets = (Vsel__Dataset **)known->datasets->pdata;
    status.n_learning = learning->len;
    status.learning = (Vsel__Learning **)learning->pdata;
    status.n_open_conflicts = known->conflicts->len;
    status.open_conflicts = (Vsel__Conflict **)known->conflicts->pdata;
    status.n_requests = requests->len;
    status.requests = (Vsel__Activity **)requests->pdata;
    status.administrator = request->privileged;
    status.sandbox = &sandbox;
    status.cache = describe_cache(request);
    status.fleet = describe_fleet(server);
    status.memory_bytes = server->processes.executor.memory_bytes;
    status.free_bytes = known->free_bytes;
    status.free_scratch_bytes = known->free_scratch_bytes;
    status.problems = (char * [PROBLEM_COUNT + TROUBLE_COUNT + 4]){0};
    list_problems(server, &status);
    g_autofree char *full = g_strdup_printf(DESCRIPTORS_FULL ", so new work is refused as busy",
                                            (uintmax_t)descriptors_limit());
    if (!server_has_seat(server))
        status.problems[status.n_problems++] = full;
    if (*status.cache->problem)
        status.problems[status.n_problems++] = status.cache->problem;
    for (size_t i = 0; status.fleet && i < status.fleet->n_problems; i++)
        status.problems[status.n_problems++] = status.fleet->problems[i];
    request_reply(request, FRAME_REPLY(STATUS, status, &status));
    frame_free(status.cache);
    frame_free(status.fleet);
    request_succeed(request);
}

static void reply_unless_finished(struct request *request)
{
    if (request->connection) /* or the daemon may be past its stop */
        reply_status(request);
}

static void start(struct request *request)
{
    struct status *status = request->state;
    status->datasets = g_ptr_array_new_with_free_func(frame_free);
    status->conflicts = g_ptr_array_new_with_free_func(frame_free);
    if (request->message->status->brief)
        reply_status(request);
    else
        request_store(request, read_totals, reply_unless_finished);
}

static void release(struct request *request)
{
    struct status *status = request->state;
    g_ptr_array_unref(status->datasets);
    g_ptr_array_unref(status->conflicts);
}

const struct handler status_handler = {false, sizeof(struct status), start, .release = release,
                                       .outlives_log = true};
