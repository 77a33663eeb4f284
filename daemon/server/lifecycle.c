#include "server/lifecycle.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/state_machine.h"
#include "exec/probe.h"
#include "server/dispatch.h"
#include "server/request.h"
#include "server/reviewer.h"
#include "trust/quarantine.h"

#include <malloc.h>

enum {
    DRAIN_CHECK_MS = 20,
    WATCH_MS = 2000,   /* between two looks at the solvers' programs */
    LINGER_MS = 10000, /* of background work, after the last client of a daemon started on demand */
};

#define BUSY_POLL_AFTER_INPUT_S 0.001
#define COMMIT_CACHE_EVERY_S 0.1

struct reload {
    struct daemon *daemon;
    struct setup setup;
    struct error error;
};

static void set_state(struct server *server, enum server_state state)
{
    static const struct state_info states[] = {
        [SERVER_STARTING] = {"starting", TO(SERVER_SERVING)},
        [SERVER_SERVING] = {"serving", TO(SERVER_DRAINING)},
        [SERVER_DRAINING] = {"draining", TO(SERVER_STOPPING)},
        [SERVER_STOPPING] = {"stopping", 0},
    };
    static const struct state_machine machine = {"server", states};
    state_move(&machine, server->state, state, 0, NULL);
    server->state = state;
}

static const struct settings *settings_of(const struct daemon *daemon)
{
    return &daemon->server.setup.config->settings;
}

static void apply_settings(struct server *server)
{
    const struct settings *settings = &server->setup.config->settings;
    core_scheduler_set_cores(&server->scheduler, settings->cores,
                             settings->self_learning ? settings->audit_busy_share : 0);
    server->processes.executor.memory_bytes = settings->memory_mib * MIB;
    server->processes.executor.tenancy.first_turn_s = settings->horizon_s;
    server->processes.sandbox = server->setup.config->sandbox;
    cache_set_limit(server->cache, settings->cache_mib * MIB);
    warm_pool_restart(&server->warm_pool, settings->waiting_solvers);
    fleet_configure(&server->fleet, server->setup.config, server->setup.target);
}

static void start_reload(struct daemon *daemon);

static void read_setup(uv_work_t *work)
{
    struct reload *reload = work->data;
    const struct server *server = &reload->daemon->server;
    setup_read(server->options, &server->protections, &reload->setup, &reload->error);
}

/* Leaves the old setup in place of the new one. */
static void put_in_force(struct daemon *daemon, struct setup *setup)
{
    struct server *server = &daemon->server;
    struct setup old = server->setup;
    server->setup = *setup;
    *setup = old;
    apply_settings(server);
    listener_set_shared(&daemon->listener, settings_are_shared(settings_of(daemon)));
    online_reload(&server->online, server->setup.config);
    log_line("reloaded the configuration");
}

static void on_setup_read(uv_work_t *work, int status)
{
    (void)status;
    g_autofree struct reload *reload = work->data;
    struct daemon *daemon = reload->daemon;
    struct server *server = &daemon->server;
    bool outdated = daemon->reload_state == RELOAD_OUTDATED;
    daemon->reload_state = RELOAD_IDLE;
    problems_set(&server->problems, PROBLEM_CONFIG, NULL);
    if (!reload->setup.config) {
        error_describe(&reload->error, "the old settings stay in force: %s", reload->error.message);
        problems_set(&server->problems, PROBLEM_CONFIG, reload->error.message);
    } else if (server->state == SERVER_SERVING) {
        put_in_force(daemon, &reload->setup);
    }
    setup_done(&reload->setup);
    if (server->state != SERVER_SERVING)
        return;
    service_ready(server->problems.messages[PROBLEM_CONFIG]);
    if (outdated)
        start_reload(daemon);
}

static void start_reload(struct daemon *daemon)
{
    if (daemon->reload_state != RELOAD_IDLE) {
        daemon->reload_state = RELOAD_OUTDATED;
    } else if (daemon->server.state == SERVER_SERVING) {
        service_reloading();
        daemon->reload_state = RELOAD_READING;
        daemon->reload.data = g_memdup2(&(struct reload){.daemon = daemon}, sizeof(struct reload));
        uv_queue_work(daemon->server.loop, &daemon->reload, read_setup, on_setup_read);
    }
}

/* Whether a stop would cut no request short, other than sessions between two commands. */
static bool is_quiet(const struct server *server)
{
    for (GList *link = server->requests.head; link; link = link->next)
        if (!request_is_stream(link->data) ||
            ((struct request *)link->data)->phase != REQUEST_RECEIVING)
            return false;
    for (GList *link = server->connections.head; link; link = link->next)
        if (((struct connection *)link->data)->unsent_bytes)
            return false;
    struct load load = server_load(server);
    return !load.running && !load.waiting && !server->workers.running;
}

static void turn_clients_away(struct daemon *daemon)
{
    set_state(&daemon->server, SERVER_DRAINING);
    service_stopping(settings_of(daemon)->drain_s);
    listener_close(&daemon->listener);
    lending_set_config(&daemon->server.fleet.lending, NULL);
}

/* Cancels all work, after which the loop ends. */
static void stop(struct server *server)
{
    struct daemon *daemon = (struct daemon *)server;
    if (server->state == SERVER_STOPPING)
        return;
    if (server->state == SERVER_SERVING)
        turn_clients_away(daemon);
    set_state(server, SERVER_STOPPING);
    service_close(&daemon->service);
    online_set_mode(&server->online, ONLINE_STOPPING);
    while (server->connections.head)
        connection_close(server->connections.head->data, "the daemon is stopping");
    online_close(&server->online);
    fleet_close(&server->fleet);
    warm_pool_close(&server->warm_pool);
    core_scheduler_close(&server->scheduler);
    process_pool_close(&server->processes);
    void *handles[] = {&daemon->idle_timer, &daemon->rest_timer, &daemon->watch_timer,
                       &daemon->drain_timer, &daemon->before_sleep};
    for (size_t i = 0; i < G_N_ELEMENTS(handles); i++)
        uv_close(handles[i], NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(daemon->signals); i++)
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
    store_release(server->store);
}

static void on_drain(uv_timer_t *timer)
{
    struct daemon *daemon = timer->data;
    if (is_quiet(&daemon->server) || clock_now_s() >= daemon->drain_until_s)
        stop(&daemon->server);
}

static void drain(struct daemon *daemon)
{
    turn_clients_away(daemon);
    online_set_mode(&daemon->server.online, ONLINE_RESTING);
    daemon->drain_until_s = clock_now_s() + settings_of(daemon)->drain_s;
    uv_timer_start(&daemon->drain_timer, on_drain, 0, DRAIN_CHECK_MS);
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct daemon *daemon = handle->data;
    if (number == SIGHUP)
        start_reload(daemon);
    else if (number == SIGTERM && daemon->server.state == SERVER_SERVING)
        drain(daemon);
    else
        stop(&daemon->server);
}

/* Or the memory of the busiest moment would stay the daemon's for good. */
static void give_memory_back(struct daemon *daemon)
{
    enum { WORTH_REQUESTS = 100 };
    bool has_paused = daemon->server.serial == daemon->watched_at;
    daemon->watched_at = daemon->server.serial;
    if (daemon->server.serial < daemon->trimmed_at + (has_paused ? 1 : WORTH_REQUESTS) ||
        !is_quiet(&daemon->server))
        return;
    daemon->trimmed_at = daemon->server.serial;
    malloc_trim(0);
}

/* A solver that has been installed or upgraded must not run under what is known of the old one. */
static void on_watch(uv_timer_t *timer)
{
    struct daemon *daemon = timer->data;
    struct setup *setup = &daemon->server.setup;
    give_memory_back(daemon);
    if (daemon->reload_state != RELOAD_IDLE)
        return;
    g_autofree char *footprint = probe_footprint(setup->config);
    if (g_str_equal(footprint, setup->footprint))
        return;
    g_free(setup->footprint);
    setup->footprint = g_steal_pointer(&footprint);
    log_line("a solver's program has changed");
    start_reload(daemon);
}

static void on_before_sleep(uv_prepare_t *handle)
{
    struct daemon *daemon = handle->data;
    cache_commit(daemon->server.cache, COMMIT_CACHE_EVERY_S);
    struct pollfd anything = {uv_backend_fd(handle->loop), .events = POLLIN};
    if (clock_now_s() < daemon->server.streamed_s + BUSY_POLL_AFTER_INPUT_S &&
        uv_backend_timeout(handle->loop) != 0)
        busy_poll_wait(&daemon->busy_poll, &anything, 1);
}

static void on_rest(uv_timer_t *timer)
{
    online_set_mode(&((struct daemon *)timer->data)->server.online, ONLINE_RESTING);
}

static void on_idle(uv_timer_t *timer)
{
    stop(&((struct daemon *)timer->data)->server);
}

/* A daemon that was started on demand first stops learning, and later exits, when it has no client.
 */
static void on_connections_changed(struct server *server)
{
    struct daemon *daemon = (struct daemon *)server;
    if (server->state != SERVER_SERVING || !server->options->on_demand)
        return;
    uv_timer_stop(&daemon->idle_timer);
    uv_timer_stop(&daemon->rest_timer);
    online_set_mode(&server->online, ONLINE_LEARNING);
    daemon->has_served |= server->connections.length > 0;
    if (server->connections.length)
        return;
    double idle_s =
        server->options->confined && daemon->has_served ? 0 : settings_of(daemon)->idle_exit_s;
    uv_timer_start(&daemon->idle_timer, on_idle, (uint64_t)(idle_s * 1000), 0);
    uv_timer_start(&daemon->rest_timer, on_rest, LINGER_MS, 0);
}

static void on_connection(uv_stream_t *socket, int status)
{
    if (status < 0)
        log_line("cannot accept a connection: %s", uv_strerror(status));
    else
        connection_accept(socket->data, socket, &dispatch_events);
}

static void start_resources(struct server *server)
{
    core_scheduler_init(&server->scheduler, server->loop, server->setup.config->settings.cores);
    process_pool_init(&server->processes, server->loop, &server->connections);
    server->workers.loop = server->loop;
    server->accounts = accounts_new();
    metrics_init(&server->metrics);
    warm_pool_init(&server->warm_pool, &server->scheduler, &server->processes);
    g_autofree char *cache_path = g_build_filename(server->options->state_dir, PATH_CACHE, NULL);
    server->cache = cache_open(cache_path);
    flights_init(&server->flights);
    fleet_init(&server->fleet, &server->scheduler, &server->processes.executor);
    apply_settings(server);
}

static void start_handles(struct daemon *daemon)
{
    uv_loop_t *loop = daemon->server.loop;
    uv_timer_t *timers[] = {&daemon->idle_timer, &daemon->rest_timer, &daemon->watch_timer,
                            &daemon->drain_timer};
    for (size_t i = 0; i < G_N_ELEMENTS(timers); i++) {
        uv_timer_init(loop, timers[i]);
        timers[i]->data = daemon;
    }
    uv_timer_start(&daemon->watch_timer, on_watch, WATCH_MS, WATCH_MS);
    uv_prepare_init(loop, &daemon->before_sleep);
    daemon->before_sleep.data = daemon;
    uv_prepare_start(&daemon->before_sleep, on_before_sleep);

    static const int numbers[G_N_ELEMENTS(daemon->signals)] = {SIGHUP, SIGTERM, SIGINT};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        uv_signal_init(loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, numbers[i]);
    }
}

/* Fails if the quarantines cannot be read: the daemon would trust a solver that has been wrong. */
static int restore(struct server *server, struct database *db, struct error *error)
{
    struct online_context context = {.state_dir = server->options->state_dir,
                                     .config = server->setup.config,
                                     .scheduler = &server->scheduler,
                                     .executor = &server->processes.executor,
                                     .workers = &server->workers,
                                     .cache = server->cache,
                                     .fleet = &server->fleet,
                                     .problems = &server->problems};
    online_init(&server->online, &context, reviewer_of(server), db);
    for (char **given = server->options->quarantines; given && *given; given++) {
        g_auto(GStrv) words = g_strsplit(*given, " ", 3);
        if (g_strv_length(words) < 3)
            continue;
        struct quarantine quarantine = {g_intern_string(words[1]), g_intern_string(words[2]),
                                        .logic = g_intern_string(words[0])};
        g_array_append_val(server->online.conflicts.quarantines, quarantine);
    }
    return database_result(db, error);
}

int daemon_start(struct daemon *daemon, uv_loop_t *loop, const struct server_options *options,
                 struct error *error)
{
    static const struct server_events events = {on_connections_changed, stop};
    *daemon = (struct daemon){.server = {loop, options, &events, .started_s = clock_now_s()}};
    struct server *server = &daemon->server;
    int r = listener_claim(&daemon->listener, options->socket, options->activated,
                           options->state_dir, error);
    if (r < 0)
        return r;
    server->protections = protections_find();
    r = setup_read(options, &server->protections, &server->setup, error);
    if (r < 0)
        return r;

    struct database db;
    r = recovery_open(options->state_dir, &db, error);
    if (r == 0) {
        start_resources(server);
        start_handles(daemon);
        r = restore(server, &db, error);
    }
    if (r == 0)
        r = listener_start(&daemon->listener, loop, on_connection, server, error);
    if (r < 0) {
        database_close(&db);
        return r;
    }
    listener_set_shared(&daemon->listener, settings_are_shared(settings_of(daemon)));
    server->store = store_start(loop, db);
    uv_update_time(loop); /* starting up is not idling */
    set_state(server, SERVER_SERVING);
    online_start(&server->online, server->store);
    on_connections_changed(server);
    service_start(&daemon->service, loop);
    return 0;
}

void daemon_done(struct daemon *daemon)
{
    struct server *server = &daemon->server;
    metrics_done(&server->metrics);
    g_hash_table_unref(server->accounts);
    cache_close(server->cache);
    fleet_done(&server->fleet);
    flights_done(&server->flights);
    online_done(&server->online);
    setup_done(&server->setup);
    problems_done(&server->problems);
    listener_release(&daemon->listener);
}
