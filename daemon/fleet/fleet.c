#include "fleet/fleet.h"

static void on_asked(void *owner, const struct parcel *parcel)
{
    lending_take_ask(&((struct fleet *)owner)->lending, parcel);
}

void fleet_init(struct fleet *fleet, struct core_scheduler *scheduler, struct executor *executor)
{
    uv_loop_t *loop = scheduler->timer.loop;
    *fleet = (struct fleet){.broker = broker_new(loop, &fleet->health, on_asked, fleet)};
    shared_cache_init(&fleet->cache, loop, fleet->broker, &fleet->health);
    borrowing_init(&fleet->borrowing, fleet->broker, &fleet->health, scheduler);
    lending_init(&fleet->lending, fleet->broker, &fleet->health, scheduler, executor);
}

static void forget_troubles(struct fleet *fleet, enum trouble from)
{
    for (enum trouble trouble = from; trouble < TROUBLE_COUNT; trouble++)
        health_clear(&fleet->health, trouble);
}

void fleet_configure(struct fleet *fleet, struct config *config, struct target *target)
{
    const struct fleet_settings *settings = &config->settings.fleet;
    fleet->cache.settings = &config->settings;
    fleet->borrowing.most = settings->offload ? settings->cores : 0;
    lending_set_config(&fleet->lending, settings->work ? config : NULL);
    broker_aim(fleet->broker, target);
    forget_troubles(fleet, TROUBLE_BROKER + 1);
}

struct shared_cache *fleet_cache(struct fleet *fleet)
{
    return fleet_cache_mode(&fleet->cache.settings->fleet) ? &fleet->cache : NULL;
}

struct borrowing *fleet_borrowing(struct fleet *fleet)
{
    return fleet->borrowing.most ? &fleet->borrowing : NULL;
}

void fleet_close(struct fleet *fleet)
{
    lending_close(&fleet->lending);
    borrowing_close(&fleet->borrowing);
    broker_close(fleet->broker);
    shared_cache_close(&fleet->cache);
}

void fleet_done(struct fleet *fleet)
{
    g_hash_table_unref(fleet->cache.names);
    broker_free(fleet->broker);
    forget_troubles(fleet, TROUBLE_BROKER);
}
