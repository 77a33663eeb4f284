#include "server/server.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/paths.h"
#include "model/kinds.h"
#include "race/doubts.h"
#include "run/probe.h"
#include "server/conflicts.h"
#include "server/journal.h"
#include "server/models.h"
#include "server/vetting.h"
#include "store/audits.h"
#include "store/disputes.h"

enum {
    WATCH_MS = 2000,   /* between two looks at the solvers' programs */
    LINGER_MS = 10000, /* of background work, after the last client of a daemon started on demand */
};

struct reload {
    struct server *server;
    struct config *config;
    char *footprint;
    struct error error;
};

static int read_config(const struct server_options *options, struct config **out, char **footprint,
                       struct error *error)
{
    g_autofree char *builtin = path_builtin_profiles();
    struct config_source source = {options->config, options->config_optional, builtin,
                                   KINDS_PROFILE_CONTEXT};
    int r = config_load(&source, out, error);
    if (r < 0)
        return r;
    if (options->cores)
        (*out)->settings.cores = (unsigned)options->cores;
    (*out)->settings.self_learning &= !options->as_job;
    (*out)->settings.vet_solvers &= !options->as_job;
    *footprint = probe_footprint(*out);
    probe_profiles(*out);
    return 0;
}

void server_set_problem(struct server *server, enum problem problem, const char *message)
{
    if (message && g_strcmp0(message, server->problems[problem]) != 0)
        log_line("%s", message);
    g_free(server->problems[problem]);
    server->problems[problem] = message ? g_utf8_make_valid(message, -1) : NULL;
}

static void apply_settings(struct server *server)
{
    const struct settings *settings = &server->config->settings;
    budget_set_cores(&server->budget, settings->cores);
    server->processes.memory_bytes = settings->memory_mib * MIB;
    server->cache.bytes_per_user = settings->cache_mib * MIB;
    standby_restart(&server->standby, settings->waiting_solvers);
}

bool server_may_learn(const struct server *server)
{
    return server->config->settings.self_learning && !server->resting && !server->stopping;
}

static void stop_background(struct server *server)
{
    auditor_abandon(&server->auditor);
    coach_abandon(&server->coach);
}

static void start_reload(struct server *server);

static void reload_work(uv_work_t *work)
{
    struct reload *reload = work->data;
    read_config(reload->server->options, &reload->config, &reload->footprint, &reload->error);
}

static void reload_done(uv_work_t *work, int status)
{
    (void)status;
    g_autofree struct reload *reload = work->data;
    g_autofree char *footprint = reload->footprint;
    struct server *server = reload->server;
    server->reloading = false;
    server_set_problem(server, PROBLEM_CONFIG, NULL);
    if (!reload->config) {
        error_describe(&reload->error, "the old settings stay in force: %s", reload->error.message);
        server_set_problem(server, PROBLEM_CONFIG, reload->error.message);
    } else if (server->stopping) {
        config_unref(reload->config);
    } else {
        config_unref(server->config);
        server->config = reload->config;
        g_free(server->footprint);
        server->footprint = g_steal_pointer(&footprint);
        apply_settings(server);
        conflicts_note_versions(server);
        stop_background(server);
        vetting_start(server);
        journal_trim(server);
        log_line("reloaded the configuration");
    }
    if (server->reload_again && !server->stopping)
        start_reload(server);
}

static void start_reload(struct server *server)
{
    server->reload_again = server->reloading;
    if (server->reloading)
        return;
    server->reloading = true;
    struct reload *reload = server->reload.data = g_new0(struct reload, 1);
    reload->server = server;
    uv_queue_work(server->loop, &server->reload, reload_work, reload_done);
}

static void on_signal(uv_signal_t *handle, int number)
{
    if (number == SIGHUP)
        start_reload(handle->data);
    else
        server_stop(handle->data);
}

/* A solver that has been installed or upgraded must not run under what is known of the old one. */
static void on_watch(uv_timer_t *timer)
{
    struct server *server = timer->data;
    g_autofree char *footprint = server->reloading ? NULL : probe_footprint(server->config);
    if (!footprint || g_str_equal(footprint, server->footprint))
        return;
    g_free(server->footprint);
    server->footprint = g_steal_pointer(&footprint);
    log_line("a solver's program has changed");
    start_reload(server);
}

static void on_rest(uv_timer_t *timer)
{
    struct server *server = timer->data;
    server->resting = true;
    stop_background(server);
}

static void on_idle(uv_timer_t *timer)
{
    server_stop(timer->data);
}

void server_note_activity(struct server *server)
{
    if (server->stopping || !server->options->on_demand)
        return;
    uv_timer_stop(&server->idle_timer);
    uv_timer_stop(&server->rest_timer);
    server->resting = false;
    server->has_served |= server->connections.length > 0;
    double idle_s =
        server->options->confined && server->has_served ? 0 : server->config->settings.idle_exit_s;
    if (server->connections.length)
        return;
    uv_timer_start(&server->idle_timer, on_idle, (uint64_t)(idle_s * 1000), 0);
    uv_timer_start(&server->rest_timer, on_rest, LINGER_MS, 0);
}

static void on_connection(uv_stream_t *socket, int status)
{
    if (status < 0)
        log_line("cannot accept a connection: %s", uv_strerror(status));
    else
        connection_accept(socket->data, socket);
}

static void start_handles(struct server *server)
{
    const struct settings *settings = &server->config->settings;
    budget_init(&server->budget, server->loop, settings->cores);
    process_pool_init(&server->processes, server->loop, settings->memory_mib * MIB);
    standby_init(&server->standby, &server->budget, &server->processes);
    cache_init(&server->cache, 0);
    apply_settings(server);
    uv_timer_init(server->loop, &server->idle_timer);
    uv_timer_init(server->loop, &server->rest_timer);
    uv_timer_init(server->loop, &server->watch_timer);
    server->idle_timer.data = server->rest_timer.data = server->watch_timer.data = server;
    uv_timer_start(&server->watch_timer, on_watch, WATCH_MS, WATCH_MS);

    static const int numbers[G_N_ELEMENTS(server->signals)] = {SIGHUP, SIGTERM, SIGINT};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        uv_signal_init(server->loop, &server->signals[i]);
        server->signals[i].data = server;
        uv_signal_start(&server->signals[i], on_signal, numbers[i]);
    }
}

static void restore(struct server *server, struct database *db)
{
    models_turn_over(server, models_look(server, db));
    server->doubts = g_array_new(FALSE, FALSE, sizeof(struct doubt));
    conflicts_set_doubts(server, disputes_suspects(db));
    for (char **given = server->options->doubts; given && *given; given++) {
        g_auto(GStrv) words = g_strsplit(*given, " ", 3);
        if (g_strv_length(words) == 3)
            g_array_append_vals(server->doubts,
                                &(struct doubt){g_intern_string(words[1]),
                                                g_intern_string(words[2]),
                                                .logic = g_intern_string(words[0])},
                                1);
    }
    server->vetted = vettings_read(db);
    server->coach = (struct coach){.server = server};
    auditor_init(&server->auditor, server, audits_since_change(db));
}

int server_start(struct server *server, uv_loop_t *loop, const struct server_options *options,
                 struct error *error)
{
    *server = (struct server){.loop = loop, .options = options, .started_s = clock_now_s()};
    int r = listener_claim(&server->listener, options->socket, options->state_dir, error);
    if (r == 0)
        r = read_config(options, &server->config, &server->footprint, error);
    if (r < 0)
        return r;

    struct database db;
    r = database_open(&db, options->state_dir, true, error);
    if (r < 0) {
        database_close(&db);
        return r;
    }
    start_handles(server);
    restore(server, &db);
    r = listener_start(&server->listener, loop, on_connection, server, error);
    if (r < 0) {
        database_close(&db);
        return r;
    }
    server->store = store_start(loop, db);
    server_hold(server);
    journal_trim(server);
    vetting_start(server);
    server_note_activity(server);
    return 0;
}

void server_hold(struct server *server)
{
    server->holds++;
}

/* From a callback of its own, since the last hold may be released inside one of the store's. */
static void close_store(uv_handle_t *timer)
{
    struct server *server = timer->data;
    store_close(server->store);
}

void server_release(struct server *server)
{
    if (--server->holds == 0)
        uv_close((uv_handle_t *)&server->idle_timer, close_store);
}

void server_stop(struct server *server)
{
    if (server->stopping)
        return;
    server->stopping = true;
    listener_close(&server->listener);
    while (server->connections.head)
        connection_close(server->connections.head->data, "the daemon is stopping");
    vetting_abandon(server);
    coach_abandon(&server->coach);
    auditor_close(&server->auditor);
    standby_close(&server->standby);
    budget_close(&server->budget);
    process_pool_close(&server->processes);
    uv_timer_stop(&server->idle_timer);
    uv_close((uv_handle_t *)&server->rest_timer, NULL);
    uv_close((uv_handle_t *)&server->watch_timer, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(server->signals); i++)
        uv_close((uv_handle_t *)&server->signals[i], NULL);
    server_release(server);
}

void server_done(struct server *server)
{
    cache_done(&server->cache);
    config_unref(server->config);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        standing_done(&server->standings[kind]);
    g_hash_table_unref(server->vetted);
    g_array_unref(server->doubts);
    g_free(server->footprint);
    g_clear_pointer(&server->fetched, model_unref);
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        g_free(server->problems[i]);
    listener_release(&server->listener);
}
