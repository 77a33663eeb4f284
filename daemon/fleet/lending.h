/* Lends the daemon's idle cores to other daemons. It is in the workers' queue group only while it
 * may have one. Loop thread only. */
#pragma once

#include "exec/core_scheduler.h"
#include "exec/executor.h"
#include "fleet/broker.h"

struct lending {
    uv_timer_t timer; /* first, so that it leads back here */
    struct broker *broker;
    struct health *health;
    struct core_scheduler *scheduler;
    struct executor *executor;
    struct config *config; /* NULL while it lends nothing */
    struct user_usage usage;
    GQueue loans;
};

void lending_init(struct lending *lending, struct broker *broker, struct health *health,
                  struct core_scheduler *scheduler, struct executor *executor);

/* With NULL, it takes all its cores back and lends no more. */
void lending_set_config(struct lending *lending, struct config *config);

void lending_take_ask(struct lending *lending, const struct parcel *parcel);
void lending_close(struct lending *lending);
