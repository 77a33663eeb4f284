#include "fleet/lending_internal.h"

enum { LOOK_MS = 50 };

static void on_timer(uv_timer_t *timer)
{
    lending_review((struct lending *)timer);
}

/* The daemon's own requests do not call this, so that they cost nothing more. A daemon that has
 * become busy finds out when it is next asked. */
void lending_review(struct lending *lending)
{
    bool is_idle = lending->config && core_scheduler_has_idle_core(lending->scheduler);
    broker_set_listening(lending->broker, is_idle);
    uv_timer_stop(&lending->timer);
    if (lending->config && !is_idle)
        uv_timer_start(&lending->timer, on_timer, LOOK_MS, 0);
}

void lending_init(struct lending *lending, struct broker *broker, struct health *health,
                  struct core_scheduler *scheduler, struct executor *executor)
{
    *lending = (struct lending){.broker = broker,
                                .health = health,
                                .scheduler = scheduler,
                                .executor = executor,
                                .usage.user = GUEST_USER};
    uv_timer_init(scheduler->timer.loop, &lending->timer);
}

void lending_set_config(struct lending *lending, struct config *config)
{
    g_clear_pointer(&lending->config, config_unref);
    lending->config = config ? config_ref(config) : NULL;
    while (!config && lending->loans.head)
        loan_close(lending->loans.head->data);
    lending_review(lending);
}

void lending_take_ask(struct lending *lending, const struct parcel *parcel)
{
    if (broker_is_connected(lending->broker))
        loan_open(lending, parcel);
    lending_review(lending);
}

void lending_close(struct lending *lending)
{
    lending_set_config(lending, NULL);
    uv_close((uv_handle_t *)&lending->timer, NULL);
}
