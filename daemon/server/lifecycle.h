/* The daemon as a whole: how it starts, reloads its settings, drains and stops. Loop thread only.
 */
#pragma once

#include "base/busy_poll.h"
#include "server/listener.h"
#include "server/server.h"
#include "server/service.h"

enum reload_state {
    RELOAD_IDLE,
    RELOAD_READING,
    RELOAD_OUTDATED, /* it is reading, and has been asked again meanwhile */
};

struct daemon {
    struct server server; /* first member, so a cast gives the daemon */
    struct listener listener;
    struct service service;
    uv_signal_t signals[3];

    enum reload_state reload_state;
    uv_work_t reload;
    uv_timer_t watch_timer; /* looks for solvers that have changed */
    uint64_t trimmed_at;    /* the server's serial, when memory was last given back */
    uint64_t watched_at;    /* and at the last look */

    uv_timer_t drain_timer;
    double drain_until_s;

    /* For a daemon that was started on demand: */
    uv_timer_t rest_timer, idle_timer;
    bool has_served;

    uv_prepare_t before_sleep;
    struct busy_poll busy_poll;
};

/* Fails with -EADDRINUSE if another daemon has the socket or the state folder. After a failure the
 * process can only exit. The loop ends when the daemon has been stopped. */
int daemon_start(struct daemon *daemon, uv_loop_t *loop, const struct server_options *options,
                 struct error *error);

/* After the loop has ended. */
void daemon_done(struct daemon *daemon);
