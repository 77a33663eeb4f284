/* A core that this daemon has borrowed from a worker, and the processes that it has there. To their
 * owners, those look like any other process, so their answers pass the same rules and checks. Loop
 * thread only.
 *
 * A process that the worker refuses or stops is lost to its tenant, as LOSS_FAILED_AWAY. */
#pragma once

#include "exec/executor.h"
#include "exec/launch.h"
#include "fleet/link.h"

struct lease;

struct lease_events {
    void (*granted)(void *owner, struct lease *lease);
    /* It has been refused or taken back, or its worker has failed. The owner must close it. `why`
     * is as in struct link_events. */
    void (*ended)(void *owner, struct lease *lease, const char *why);
};

struct lease {
    struct link link;
    struct health *health;
    const struct lease_events *events;
    void *owner;
    struct borrower *holder; /* the owner's to set */

    double asked_s, round_trip_s;
    char **solvers; /* as offer_list gives them; NULL until it is granted */
    GPtrArray *runs;
    uint32_t last_run;
    bool is_probing;
    double probed_s; /* when a probe last came back */
};

/* Of a lease's processes. It has no `start`, and none of the other operations on an executor. */
extern const struct executor_ops lease_ops;

struct lease *lease_ask(uv_loop_t *loop, struct broker *broker, struct health *health,
                        const struct lease_events *events, void *owner);

bool lease_has_solver(const struct lease *lease, const struct solver *solver);

/* Returns NULL if the lease has too many processes. A timed run is ended rather than paused. */
struct process *lease_start(struct lease *lease, const struct launch *launch,
                            struct process_limits limits, bool is_timed,
                            const struct process_events *events, void *owner);

/* Whether the worker has just shown that it is alive, and what its runs have used. If not, it is
 * asked to. */
bool lease_is_confirmed(struct lease *lease);

/* Its processes must have been closed. */
void lease_close(struct lease *lease);
