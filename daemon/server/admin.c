/* solvers, history and stop. */
#include "server/handlers.h"
#include "server/input.h"
#include "server/wire.h"
#include "store/catalog.h"
#include "store/disputes.h"

#include <fcntl.h>

enum { DEFAULT_HISTORY = 20, MAX_HISTORY = 100000, ENTRY_BYTES = 1024 };

static GPtrArray *list_distrust(const struct solver *solver)
{
    const struct profile *profile = solver->profile;
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    const struct unsoundness *rules = profile->unsound.items;
    for (size_t i = 0; profile->version && i < profile->unsound.count; i++) {
        g_autofree char *verdicts = g_strjoinv(", ", (char **)rules[i].verdicts.items);
        if (!rules[i].cure.count && unsoundness_applies(&rules[i], solver))
            g_ptr_array_add(list, g_strdup_printf("%s: %s", verdicts, rules[i].why));
    }
    return list;
}

static void reply_solver(struct request *request, const struct solver *solver)
{
    const struct profile *profile = solver->profile;
    const char *left_out = config_left_out(request->config, solver);
    g_autoptr(GPtrArray) words = solver_command(solver);
    g_autofree char *joined = g_strjoinv(" ", (char **)words->pdata);
    g_autofree char *command = g_utf8_make_valid(joined, -1);
    g_autofree char *reason = g_utf8_make_valid(left_out ? left_out : "", -1);
    g_autofree char *path = g_utf8_make_valid(profile->path, -1);
    g_autoptr(GPtrArray) distrusted = list_distrust(solver);
    g_autofree char *key = vettings_key(solver->name, profile->version);

    Vsel__Solver message = VSEL__SOLVER__INIT;
    message.vetting = g_hash_table_lookup(request->server->vetted, key);
    message.solver = (char *)solver->name;
    message.kind = (char *)kind_name(profile->kind);
    message.in_grid = solver->in_grid;
    message.untried = profile->untried;
    message.usable = !left_out;
    message.reason = reason;
    message.version = (char *)(profile->version ? profile->version : "");
    message.command = command;
    message.profile = path;
    message.banner = (char *)profile->banner;
    message.good_for = (char *)profile->good_for;
    message.get = (char *)profile->get;
    message.current_version = (char *)profile->current_version;
    message.n_logics = solver->logics.count;
    message.logics = (char **)solver->logics.items;
    message.n_distrusted = distrusted->len;
    message.distrusted = (char **)distrusted->pdata;
    request_reply(request, FRAME_REPLY(SOLVER, solver, &message));
}

static void start_solvers(struct request *request)
{
    g_autoptr(GPtrArray) solvers = config_solvers(request->config);
    const char *persona = request->message->solvers->persona;
    for (size_t i = 0; i < solvers->len; i++)
        if (!*persona || solvers->pdata[i] == input_persona(request->config, persona))
            reply_solver(request, solvers->pdata[i]);
    request_succeed(request);
}

const struct handler solvers_handler = {.start = start_solvers};

static void reply_entry(const struct history_entry *entry, void *request)
{
    g_autofree char *time = wire_time(entry->created);
    g_autofree char *model = wire_model_id(entry->model);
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
    message.model = model;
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
    server_stop(server);
}

const struct handler stop_handler = {.start = start_stop};
