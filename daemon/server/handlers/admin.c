/* solvers, history and stop. */
#include "server/handlers/handlers.h"
#include "server/input.h"
#include "server/wire.h"
#include "store/catalog.h"
#include "store/conflicts.h"

#include <fcntl.h>

enum { DEFAULT_HISTORY = 20, MAX_HISTORY = 100000, ENTRY_BYTES = 1024 };

static GPtrArray *list_distrust(const struct configuration *configuration)
{
    const struct solver *solver = configuration->solver;
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    const struct known_fault *rules = solver->unsound.items;
    for (size_t i = 0; solver->version && i < solver->unsound.count; i++) {
        g_autofree char *verdicts = g_strjoinv(", ", (char **)rules[i].verdicts.items);
        if (!known_fault_is_cured(&rules[i]) && known_fault_applies(&rules[i], configuration))
            g_ptr_array_add(list, g_strdup_printf("%s: %s", verdicts, rules[i].why));
    }
    return list;
}

/* The texts belong to the solver, which may be NULL. */
static GPtrArray *list_flags(const struct solver *solver)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; solver && i < solver->flags.count; i++) {
        const struct solver_flag *flag = (const struct solver_flag *)solver->flags.items + i;
        Vsel__Flag message = VSEL__FLAG__INIT;
        message.n_names = flag->names.count;
        message.names = (char **)flag->names.items;
        message.effect = (char *)flag->effect;
        message.option = (char *)flag->option;
        g_ptr_array_add(list, g_memdup2(&message, sizeof message));
    }
    return list;
}

static void reply_solver(struct request *request, const struct configuration *configuration)
{
    const struct solver *solver = configuration->solver;
    const char *left_out = configuration_left_out(request->config, configuration);
    g_autoptr(GPtrArray) words = configuration_command(configuration);
    g_autofree char *joined = g_strjoinv(" ", (char **)words->pdata);
    g_autofree char *command = g_utf8_make_valid(joined, -1);
    g_autofree char *reason = g_utf8_make_valid(left_out ? left_out : "", -1);
    g_autofree char *path = g_utf8_make_valid(solver->path, -1);
    g_autoptr(GPtrArray) distrusted = list_distrust(configuration);
    g_autofree char *key = selftests_key(configuration->name, solver->version);

    Vsel__Solver message = VSEL__SOLVER__INIT;
    message.vetting = g_hash_table_lookup(request->server->online.selftests.results, key);
    message.solver = (char *)configuration->name;
    message.kind = (char *)kind_name(solver->kind);
    message.in_grid = configuration->in_grid && !configuration->recipe.count;
    message.untried = solver->untried;
    message.usable = !left_out;
    message.reason = reason;
    message.version = (char *)(solver->version ? solver->version : "");
    message.command = command;
    g_autofree char *invoked_as = g_path_get_basename(solver->command.items[0]);
    message.invoked_as =
        input_emulated_solver(request->config, invoked_as) == solver ? invoked_as : NULL;
    message.profile = path;
    message.banner = (char *)solver->banner;
    message.good_for = (char *)solver->good_for;
    message.get = (char *)solver->get;
    message.current_version = (char *)solver->current_version;
    message.n_logics = configuration->logics.count;
    message.logics = (char **)configuration->logics.items;
    message.n_distrusted = distrusted->len;
    message.distrusted = (char **)distrusted->pdata;
    g_autoptr(GPtrArray) flags = list_flags(*request->message->solvers->persona ? solver : NULL);
    message.n_flags = flags->len;
    message.flags = (Vsel__Flag **)flags->pdata;
    request_reply(request, FRAME_REPLY(SOLVER, solver, &message));
}

static void start_solvers(struct request *request)
{
    const char *name = request->message->solvers->persona;
    const struct solver *emulated_solver = input_emulated_solver(request->config, name);
    g_autoptr(GPtrArray) configurations =
        *name ? g_ptr_array_new() : configurations_all(request->config);
    if (!*name)
        selectors_add_tuned(&request->server->online.selectors, request->config, configurations);
    if (emulated_solver)
        g_ptr_array_add(configurations, (struct configuration *)&emulated_solver->base);
    for (size_t i = 0; i < configurations->len; i++)
        reply_solver(request, configurations->pdata[i]);
    request_succeed(request);
}

const struct handler solvers_handler = {.start = start_solvers};

static void reply_entry(const struct history_entry *entry, void *request)
{
    g_autofree char *time = wire_time(entry->created);
    g_autofree char *selector = wire_selector_id(entry->selector);
    g_autofree Vsel__Run **runs = wire_runs(entry->check.runs);
    Vsel__HistoryEntry message = VSEL__HISTORY_ENTRY__INIT;
    message.request = (uint64_t)entry->request;
    message.check = entry->position;
    message.time = time;
    message.purpose = (char *)entry->purpose;
    message.file = (char *)entry->name;
    message.logic = (char *)entry->logic;
    message.verdict = (char *)verdict_name(entry->check.verdict);
    message.solver = (char *)entry->check.solver;
    message.wall_s = entry->check.wall_s;
    message.model = selector;
    message.label = (char *)entry->label;
    message.cached = entry->check.cached;
    message.user = entry->owner;
    message.n_runs = entry->check.runs->len;
    message.runs = runs;
    request_reply(request, FRAME_REPLY(HISTORY_ENTRY, history_entry, &message));
}

static void reply_winner(const struct winner_entry *entry, void *request)
{
    Vsel__Winner message = VSEL__WINNER__INIT;
    message.label = (char *)entry->label;
    message.solver = (char *)entry->solver;
    message.checks = entry->checks;
    message.cached = entry->cached;
    message.wall_s = entry->wall_s;
    request_reply(request, FRAME_REPLY(WINNER, winner, &message));
}

static int read_history(struct request *request, struct database *db, struct error *error)
{
    const Vsel__History *asked = request->message->history;
    int64_t owner = request->privileged ? CATALOG_ANYONE : (int64_t)request->owner;
    (void)error;
    if (asked->winners)
        catalog_winners(db, owner, asked->label, reply_winner, request);
    else
        catalog_history(db, owner, asked->limit ? asked->limit : DEFAULT_HISTORY,
                        asked->conflicts_only, asked->label, reply_entry, request);
    return 0;
}

static void start_history(struct request *request)
{
    size_t limit = request->message->history->limit;
    if (limit > MAX_HISTORY)
        request_refuse(request, "history lists at most %d checks at a time", MAX_HISTORY);
    else if (request_hold(request, MAX(limit, 1) * ENTRY_BYTES))
        request_store(request, read_history, request_succeed);
}

const struct handler history_handler = {.start = start_history};

static void start_stop(struct request *request)
{
    /* This copy stays open until the process ends, which is how the client learns of that. */
    int fd;
    if (uv_fileno((uv_handle_t *)&request->connection->pipe, &fd) == 0)
        fcntl(fd, F_DUPFD_CLOEXEC, 0);
    struct server *server = request->server;
    request_succeed(request);
    server->events->stop_requested(server);
}

const struct handler stop_handler = {.start = start_stop};
