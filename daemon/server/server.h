/* The daemon as a whole: what it owns, and how it starts, reloads and stops. Loop thread only. */
#pragma once

#include "base/busy_poll.h"
#include "cache/cache.h"
#include "config/config.h"
#include "exec/warm_pool.h"
#include "exec/workers.h"
#include "online/auditor.h"
#include "online/retrainer.h"
#include "selector/selector.h"
#include "server/listener.h"
#include "server/metrics.h"
#include "server/service.h"
#include "server/setup.h"
#include "store/rollout.h"
#include "store/store.h"

struct server_options {
    char *socket;
    char *state_dir;
    char *config;
    bool config_optional;
    bool system;
    int activated;      /* the listening socket that systemd has passed, or -1 */
    int cores;          /* overrides the setting, unless it is 0 */
    bool on_demand;     /* exit when idle */
    bool as_job;        /* for one batch of another daemon's, so it does no work of its own */
    char **quarantines; /* that daemon's, each as "LOGIC PROGRAM VERSION"; or NULL */
    bool confined; /* by limits of its starter that it cannot lift; later clients must not share
                      them */
};

/* Things that have gone wrong and that `status` reports until they are mended. */
enum problem {
    PROBLEM_CONFIG,
    PROBLEM_SELECTOR,
    PROBLEM_LOG,
    PROBLEM_SIZE,
    PROBLEM_DAMAGE,
    PROBLEM_LEARNING,
    PROBLEM_COUNT
};

/* For one kind of input. A model that is NULL is the fixed schedules. */
struct active_selectors {
    struct rollout rollout;
    struct selector *selectors[3]; /* the one that serves, and then those on trial */
    size_t count;
};

static inline int64_t active_selector_id(const struct active_selectors *active)
{
    return active->selectors[0] ? active->rollout.incumbent : 0;
}

struct server {
    uv_loop_t *loop;
    const struct server_options *options;
    double started_s;
    bool has_served;

    struct protections protections;
    struct config *config;
    struct access access;
    struct active_selectors active[KIND_COUNT];
    struct selector *fetched; /* the last one asked for by id; the store's thread owns these two */
    int64_t fetched_id;
    char *problems[PROBLEM_COUNT];

    struct listener listener;
    struct core_scheduler scheduler;
    struct process_pool processes;
    struct workers workers;
    struct warm_pool warm_pool;
    struct cache cache;
    struct store *store;
    GQueue connections, requests; /* oldest first */
    unsigned seats;       /* sessions and batches; descriptors are kept for one solver of each */
    double quiet_until_s; /* refusals for lack of descriptors are not logged until then */
    uint64_t serial;      /* of the latest request */
    uint64_t trimmed_at;  /* that, when memory was last given back */
    GHashTable *accounts;
    struct metrics metrics;
    struct service service;
    uint64_t logged; /* records */

    struct auditor auditor;
    struct retrainer retrainer;
    struct selftest *selftest; /* under way, or NULL */
    GHashTable *selftested;    /* as selftests_read gives them */
    GArray *quarantines;       /* of struct doubt */
    unsigned filings;          /* conflicts that are not stored yet */
    bool resting;              /* it was started on demand, and its user has finished */

    uv_prepare_t before_sleep;
    struct busy_poll busy_poll;
    double streamed_s; /* when a session last had input */

    uv_signal_t signals[3];
    uv_timer_t idle_timer, rest_timer, watch_timer, drain_timer;
    double drain_until_s;
    char *footprint; /* of the solvers' programs, when they were probed */
    uv_work_t reload;
    bool reloading, reload_again;
    unsigned holds; /* by work that must end before the store may close */
    bool draining;  /* it takes no new requests */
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

/* Whether it may start background work now. */
bool server_may_learn(const struct server *server);

/* Call when a connection has opened or closed. */
void server_note_activity(struct server *server);

/* Whether there are descriptors for one more session or batch. */
bool server_has_seat(const struct server *server);

/* What to tell a client for whom there are none, to be freed. It is logged now and then. */
char *server_refuse_for_descriptors(struct server *server);

/* Logs a problem that is new; NULL clears it. */
void server_set_problem(struct server *server, enum problem problem, const char *message);
