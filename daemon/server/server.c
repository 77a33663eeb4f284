#include "server/server.h"

#include "base/clock.h"
#include "base/log.h"
#include "exec/descriptors.h"
#include "exec/probe.h"
#include "online/active_selectors.h"
#include "online/conflicts.h"
#include "online/journal.h"
#include "online/recovery.h"
#include "online/selftest.h"
#include "server/activity.h"
#include "store/audits.h"
#include "store/conflicts.h"
#include "trust/quarantine.h"

#include <malloc.h>

enum {
    DRAIN_CHECK_MS = 20,
    WATCH_MS = 2000,   /* between two looks at the solvers' programs */
    LINGER_MS = 10000, /* of background work, after the last client of a daemon started on demand */
};

#define BRISK_S 0.001

struct reload {
    struct server *server;
    struct setup setup;
    struct error error;
};

void server_set_problem(struct server *server, enum problem problem, const char *message)
{
    if (message && g_strcmp0(message, server->problems[problem]) != 0)
        log_line("%s", message);
    g_free(server->problems[problem]);
    server->problems[problem] = message ? g_utf8_make_valid(message, -1) : NULL;
}

bool server_has_seat(const struct server *server)
{
    return descriptors_suffice(server->connections.length, server->seats + 1, DESCRIPTORS_SPARE);
}

char *server_refuse_for_descriptors(struct server *server)
{
    char *why = g_strdup_printf("busy: " DESCRIPTORS_FULL, (uintmax_t)descriptors_limit());
    log_now_and_then(&server->quiet_until_s, why);
    return why;
}

/* Leaves the setup that was in force in its place. */
static void exchange_setup(struct server *server, struct setup *setup)
{
    struct setup old = {server->config, server->access, server->footprint};
    server->config = setup->config;
    server->access = setup->access;
    server->footprint = setup->footprint;
    *setup = old;
}

static void apply_settings(struct server *server)
{
    const struct settings *settings = &server->config->settings;
    core_scheduler_set_cores(&server->scheduler, settings->cores);
    server->processes.memory_bytes = settings->memory_mib * MIB;
    server->processes.tenancy.first_turn_s = settings->horizon_s;
    server->processes.sandbox = server->config->sandbox;
    server->cache.bytes_per_user = settings->cache_mib * MIB;
    warm_pool_restart(&server->warm_pool, settings->waiting_solvers);
}

bool server_may_learn(const struct server *server)
{
    return server->config->settings.self_learning && !server->resting && !server->draining;
}

static void stop_background(struct server *server)
{
    auditor_abandon(&server->auditor);
    retrainer_abandon(&server->retrainer);
}

static void start_reload(struct server *server);

static void reload_work(uv_work_t *work)
{
    struct reload *reload = work->data;
    setup_read(reload->server->options, &reload->server->protections, &reload->setup,
               &reload->error);
}

static void reload_done(uv_work_t *work, int status)
{
    (void)status;
    g_autofree struct reload *reload = work->data;
    struct server *server = reload->server;
    server->reloading = false;
    server_set_problem(server, PROBLEM_CONFIG, NULL);
    if (!reload->setup.config) {
        error_describe(&reload->error, "the old settings stay in force: %s", reload->error.message);
        server_set_problem(server, PROBLEM_CONFIG, reload->error.message);
    } else if (!server->draining) {
        exchange_setup(server, &reload->setup);
        apply_settings(server);
        listener_set_shared(&server->listener, access_is_shared(&server->access));
        conflicts_note_versions(server);
        stop_background(server);
        selftest_start(server);
        journal_trim(server);
        recovery_report(server);
        log_line("reloaded the configuration");
    }
    setup_done(&reload->setup);
    if (server->draining)
        return;
    service_ready(server->problems[PROBLEM_CONFIG]);
    if (server->reload_again)
        start_reload(server);
}

static void start_reload(struct server *server)
{
    server->reload_again = server->reloading;
    if (server->reloading || server->draining)
        return;
    service_reloading();
    server->reloading = true;
    struct reload *reload = server->reload.data = g_new0(struct reload, 1);
    reload->server = server;
    uv_queue_work(server->loop, &server->reload, reload_work, reload_done);
}

static void turn_clients_away(struct server *server)
{
    if (server->draining)
        return;
    server->draining = true;
    service_stopping(server->config->settings.drain_s);
    listener_close(&server->listener);
}

static void on_drain(uv_timer_t *timer)
{
    struct server *server = timer->data;
    if (activity_is_quiet(server) || clock_now_s() >= server->drain_until_s)
        server_stop(server);
}

static void drain(struct server *server)
{
    turn_clients_away(server);
    stop_background(server);
    server->drain_until_s = clock_now_s() + server->config->settings.drain_s;
    uv_timer_start(&server->drain_timer, on_drain, 0, DRAIN_CHECK_MS);
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct server *server = handle->data;
    if (number == SIGHUP)
        start_reload(server);
    else if (number == SIGTERM && !server->draining)
        drain(server);
    else
        server_stop(server);
}

/* Or the memory of the busiest moment would stay the daemon's for good. */
static void give_memory_back(struct server *server)
{
    enum { WORTH_REQUESTS = 100 };
    if (server->serial < server->trimmed_at + WORTH_REQUESTS || !activity_is_quiet(server))
        return;
    server->trimmed_at = server->serial;
    malloc_trim(0);
}

/* A solver that has been installed or upgraded must not run under what is known of the old one. */
static void on_watch(uv_timer_t *timer)
{
    struct server *server = timer->data;
    give_memory_back(server);
    g_autofree char *footprint = server->reloading ? NULL : probe_footprint(server->config);
    if (!footprint || g_str_equal(footprint, server->footprint))
        return;
    g_free(server->footprint);
    server->footprint = g_steal_pointer(&footprint);
    log_line("a solver's program has changed");
    start_reload(server);
}

static void on_before_sleep(uv_prepare_t *handle)
{
    struct server *server = handle->data;
    struct pollfd anything = {uv_backend_fd(server->loop), .events = POLLIN};
    if (clock_now_s() < server->streamed_s + BRISK_S && uv_backend_timeout(server->loop) != 0)
        busy_poll_wait(&server->busy_poll, &anything, 1);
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
    core_scheduler_init(&server->scheduler, server->loop, settings->cores);
    process_pool_init(&server->processes, server->loop, &server->connections);
    server->workers.loop = server->loop;
    server->accounts = accounts_new();
    metrics_init(&server->metrics);
    warm_pool_init(&server->warm_pool, &server->scheduler, &server->processes);
    cache_init(&server->cache, 0);
    apply_settings(server);
    uv_timer_init(server->loop, &server->idle_timer);
    uv_timer_init(server->loop, &server->rest_timer);
    uv_timer_init(server->loop, &server->watch_timer);
    uv_timer_init(server->loop, &server->drain_timer);
    server->drain_timer.data = server->before_sleep.data = server;
    uv_prepare_init(server->loop, &server->before_sleep);
    uv_prepare_start(&server->before_sleep, on_before_sleep);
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
    selectors_apply_swap(server, selectors_read(server, db));
    server->quarantines = g_array_new(FALSE, FALSE, sizeof(struct quarantine));
    conflicts_set_quarantines(server, conflicts_quarantines(db));
    for (char **given = server->options->quarantines; given && *given; given++) {
        g_auto(GStrv) words = g_strsplit(*given, " ", 3);
        if (g_strv_length(words) == 3)
            g_array_append_vals(server->quarantines,
                                &(struct quarantine){g_intern_string(words[1]),
                                                     g_intern_string(words[2]),
                                                     .logic = g_intern_string(words[0])},
                                1);
    }
    server->selftested = selftests_read(db);
    server->retrainer = (struct retrainer){.server = server};
    auditor_init(&server->auditor, server, audits_since_change(db));
}

int server_start(struct server *server, uv_loop_t *loop, const struct server_options *options,
                 struct error *error)
{
    *server = (struct server){.loop = loop, .options = options, .started_s = clock_now_s()};
    int r = listener_claim(&server->listener, options->socket, options->activated,
                           options->state_dir, error);
    if (r < 0)
        return r;
    server->protections = protections_find();
    struct setup setup;
    r = setup_read(options, &server->protections, &setup, error);
    if (r < 0)
        return r;
    exchange_setup(server, &setup);

    struct database db;
    r = recovery_open(server, &db, error);
    if (r < 0) {
        database_close(&db);
        return r;
    }
    start_handles(server);
    restore(server, &db);
    r = database_result(&db,
                        error); /* without its doubts, it would trust a solver that has erred */
    if (r == 0)
        r = listener_start(&server->listener, loop, on_connection, server, error);
    if (r < 0) {
        database_close(&db);
        return r;
    }
    listener_set_shared(&server->listener, access_is_shared(&server->access));
    server->store = store_start(loop, db);
    server_hold(server);
    recovery_start(server);
    journal_trim(server);
    uv_update_time(loop); /* starting up is not idling */
    selftest_start(server);
    server_note_activity(server);
    service_start(&server->service, loop);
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
    turn_clients_away(server);
    service_close(&server->service);
    while (server->connections.head)
        connection_close(server->connections.head->data, "the daemon is stopping");
    selftest_abandon(server);
    retrainer_abandon(&server->retrainer);
    auditor_close(&server->auditor);
    warm_pool_close(&server->warm_pool);
    core_scheduler_close(&server->scheduler);
    process_pool_close(&server->processes);
    uv_timer_stop(&server->idle_timer);
    uv_close((uv_handle_t *)&server->rest_timer, NULL);
    uv_close((uv_handle_t *)&server->watch_timer, NULL);
    uv_close((uv_handle_t *)&server->drain_timer, NULL);
    uv_close((uv_handle_t *)&server->before_sleep, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(server->signals); i++)
        uv_close((uv_handle_t *)&server->signals[i], NULL);
    server_release(server);
}

void server_done(struct server *server)
{
    metrics_done(&server->metrics);
    g_hash_table_unref(server->accounts);
    cache_done(&server->cache);
    config_unref(server->config);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        active_selectors_done(&server->active[kind]);
    g_hash_table_unref(server->selftested);
    g_array_unref(server->quarantines);
    g_free(server->footprint);
    g_clear_pointer(&server->fetched, selector_unref);
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        g_free(server->problems[i]);
    listener_release(&server->listener);
}
