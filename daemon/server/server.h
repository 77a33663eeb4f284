/* The daemon as a whole: what it owns, and how it starts, reloads and stops. Loop thread only. */
#pragma once

#include "config/config.h"
#include "model/model.h"
#include "race/cache.h"
#include "race/standby.h"
#include "server/listener.h"
#include "store/store.h"

struct server_options {
    char *socket;
    char *state_dir;
    char *config;
    bool config_optional;
    int cores;      /* overrides the setting, unless it is 0 */
    bool on_demand; /* exit when idle */
    bool confined;  /* by limits of its starter that it cannot lift; later clients must not share
                       them */
};

/* Things that have gone wrong and that `status` reports until they are mended. */
enum problem { PROBLEM_CONFIG, PROBLEM_MODEL, PROBLEM_LOG, PROBLEM_COUNT };

struct server {
    uv_loop_t *loop;
    const struct server_options *options;
    double started_s;
    bool has_served;

    struct config *config;
    struct model *models[KIND_COUNT]; /* those that serve, or NULL */
    int64_t model_ids[KIND_COUNT];
    struct model *fetched; /* the last one asked for by id; the store's thread owns these two */
    int64_t fetched_id;
    char *problems[PROBLEM_COUNT];

    struct listener listener;
    struct budget budget;
    struct process_pool processes;
    struct standby standby;
    struct cache cache;
    struct store *store;
    GQueue connections;

    uv_signal_t signals[3];
    uv_timer_t idle_timer;
    uv_work_t reload;
    bool reloading, reload_again;
    unsigned holds; /* by work that must end before the store may close */
    bool stopping;
};

/* Fails with -EADDRINUSE if another daemon has the socket or the state. After a failure the
 * process can only exit. */
int server_start(struct server *server, uv_loop_t *loop, const struct server_options *options,
                 struct error *error);

/* Cancels all work, after which the loop ends. Safe to call twice. */
void server_stop(struct server *server);

/* After the loop has ended. */
void server_done(struct server *server);

void server_hold(struct server *server);
void server_release(struct server *server);

/* Call when a connection has opened or closed. */
void server_note_activity(struct server *server);

/* Logs a problem that is new; NULL clears it. */
void server_set_problem(struct server *server, enum problem problem, const char *message);
