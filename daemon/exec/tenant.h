/* Lets requests take turns when the daemon's memory is full. A tenant is one request's processes. A
 * tenant that loses a process for lack of memory waits for a turn, during which memory is reserved
 * for it. Loop thread only.
 *
 * During its turn, a tenant that stays within its reservation loses no working process for memory.
 * Each wait makes the reservation larger or the turn longer, so every run that fits into memory
 * finishes. Every turn ends, so an endless run cannot block the others for good. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Why a process has been taken from its owner. None of these is the program's fault. */
enum loss {
    LOSS_EVICTED,     /* other tenants need the memory */
    LOSS_DISPLACED,   /* its own tenant has more processes than there is room for */
    LOSS_UNSTARTED,   /* the system would not start it */
    LOSS_FAILED_AWAY, /* another daemon has refused or stopped it */
};

struct tenant;

/* These may not start a process, nor end a request. */
struct tenant_events {
    /* `owner` is the process's, and must close it now. */
    void (*lost)(struct tenant *tenant, void *owner, enum loss loss);
    void (*resumed)(struct tenant *tenant); /* its wait is over */
};

/* Set `first_turn_s`, and the rest to zero. `first_turn_s` may be changed at any time. */
struct tenancy {
    double first_turn_s;
    GQueue working, waiting; /* of tenants, oldest first */
    uint32_t last_user;      /* whose tenant was last given a turn */
};

enum tenant_state { TENANT_ABSENT, TENANT_WORKING, TENANT_WAITING };

/* Set the first three members, and the rest to zero. */
struct tenant {
    struct tenancy *tenancy;
    const struct tenant_events *events;
    uint32_t user;

    enum tenant_state state;
    GList link;
    double since_s; /* when it came into that state */
    double turn_s;
    uint64_t reserved_bytes;

    /* As the process pool last counted them: */
    uint64_t bytes;
    unsigned processes;
};

/* Starts a piece of work, with nothing reserved. */
void tenant_enter(struct tenant *tenant);

/* Gives up its turn or its wait. Safe to call on a tenant that is absent. */
void tenant_leave(struct tenant *tenant);

/* Queues for a turn with more memory than it has now. No effect on a tenant that waits already. */
void tenant_wait(struct tenant *tenant, uint64_t total_bytes);

bool tenant_is_protected(const struct tenant *tenant);

/* Gives turns to as many tenants as fit. `taken_bytes` is held by work that has no tenant. */
void tenancy_admit(struct tenancy *tenancy, uint64_t total_bytes, uint64_t taken_bytes);
