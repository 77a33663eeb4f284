#include "server/handlers/fleet.h"

Vsel__Fleet *describe_fleet(const struct server *server)
{
    const struct fleet *fleet = &server->fleet;
    const struct fleet_settings *settings = &server->setup.config->settings.fleet;
    if (!server->setup.target)
        return NULL;
    Vsel__Fleet *out = g_new(Vsel__Fleet, 1);
    vsel__fleet__init(out);
    out->url = g_strdup(server->setup.target->url);
    out->connected = broker_is_connected(fleet->broker);
    out->cache = g_strdup(fleet_cache_mode_name(fleet_cache_mode(settings)));
    out->offload = settings->offload;
    out->work = settings->work;
    out->borrowed_cores = fleet->borrowing.held;
    out->lent_cores = fleet->lending.loans.length;
    out->problems = g_new(char *, TROUBLE_COUNT);
    for (enum trouble trouble = 0; trouble < TROUBLE_COUNT; trouble++)
        if (health_trouble(&fleet->health, trouble))
            out->problems[out->n_problems++] = g_strdup(health_trouble(&fleet->health, trouble));
    const uint64_t *counts = fleet->health.counts;
    out->hits = counts[FLEET_HITS];
    out->misses = counts[FLEET_MISSES];
    out->writes = counts[FLEET_WRITES];
    out->borrowed = counts[FLEET_BORROWED];
    out->lost = counts[FLEET_LOST];
    out->lent = counts[FLEET_LENT];
    return out;
}
