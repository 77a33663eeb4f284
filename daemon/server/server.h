/* What the connections and the handlers share. server/lifecycle.h starts, reloads and stops it.
 * Loop thread only. */
#pragma once

#include "fleet/fleet.h"
#include "online/online.h"
#include "server/metrics.h"
#include "server/setup.h"
#include "solve/flights.h"

struct server;

enum server_state {
    SERVER_STARTING,
    SERVER_SERVING,
    SERVER_DRAINING, /* it finishes the requests that it has, and takes no new work */
    SERVER_STOPPING,
};

struct server_events {
    void (*connections_changed)(struct server *server);
    void (*stop_requested)(struct server *server);
};

struct server {
    uv_loop_t *loop;
    const struct server_options *options;
    const struct server_events *events;
    enum server_state state;
    double started_s;
    struct protections protections;
    struct setup setup; /* the one in force */
    struct problems problems;
    struct metrics metrics;

    struct core_scheduler scheduler;
    struct process_pool processes;
    struct workers workers;
    struct warm_pool warm_pool;
    struct cache *cache;
    struct flights flights;
    struct fleet fleet;
    struct store *store;
    struct online online;

    GQueue connections, requests; /* oldest first */
    GHashTable *accounts;
    uint64_t serial;      /* the id of the latest request */
    unsigned seats;       /* sessions and batches; descriptors are kept for one solver of each */
    double quiet_until_s; /* refusals for lack of descriptors are not logged until then */
    double streamed_s;    /* when a session last had input */
};

/* Whether there are descriptors for one more session or batch. */
bool server_has_seat(const struct server *server);

/* The message for a client that is refused for lack of descriptors. The caller frees it. The
 * refusal is logged at a limited rate. */
char *server_refuse_for_descriptors(struct server *server);

struct load {
    unsigned busy_cores, background_cores;
    unsigned running, waiting; /* races and other work, with a core and without one */
};

struct load server_load(const struct server *server);
