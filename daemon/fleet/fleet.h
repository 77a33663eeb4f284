/* The daemon's part in a fleet: daemons that share a cache and lend each other cores, through a
 * NATS broker. With the default settings it does nothing, and starts no thread. Loop thread only.
 */
#pragma once

#include "fleet/borrowing.h"
#include "fleet/lending.h"
#include "fleet/shared_cache.h"

struct fleet {
    struct health health;
    struct broker *broker;
    struct shared_cache cache;
    struct borrowing borrowing;
    struct lending lending;
};

void fleet_init(struct fleet *fleet, struct core_scheduler *scheduler, struct executor *executor);

/* Call at the start and at each reload. `config` must last until the next call, and `target` is
 * what target_read has made of it. */
void fleet_configure(struct fleet *fleet, struct config *config, struct target *target);

/* For a request. Each is NULL if the settings leave it off. */
struct shared_cache *fleet_cache(struct fleet *fleet);
struct borrowing *fleet_borrowing(struct fleet *fleet);

/* Call when every race has been closed. */
void fleet_close(struct fleet *fleet);

/* After the loop has ended. */
void fleet_done(struct fleet *fleet);
