/* How the daemon's part in a fleet is going, for `vselctl status` and the metrics. It names no user
 * or input. Loop thread only. */
#pragma once

#include <stdint.h>

enum fleet_count {
    FLEET_HITS, /* this and the next three are of the shared cache */
    FLEET_MISSES,
    FLEET_WRITES,
    FLEET_CACHE_FAILURES,
    FLEET_BORROWED, /* cores */
    FLEET_LOST,     /* of those, by a fault */
    FLEET_LENT,
    FLEET_RECALLED, /* of those, for the daemon's own users */
    FLEET_COUNTS,
};

enum trouble {
    TROUBLE_BROKER, /* it lasts until it is cleared; the others pass after a minute */
    TROUBLE_PERMISSION,
    TROUBLE_CACHE,
    TROUBLE_WORKER,
    TROUBLE_ASKER,
    TROUBLE_COUNT,
};

/* Initialise it to zeros. */
struct health {
    uint64_t counts[FLEET_COUNTS];
    char *troubles[TROUBLE_COUNT];
    double since_s[TROUBLE_COUNT], quiet_until_s[TROUBLE_COUNT];
};

/* Logs the message if it is new. It may quote other machines, so it is cut short and made
 * printable. */
void health_report(struct health *health, enum trouble trouble, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void health_clear(struct health *health, enum trouble trouble);

/* NULL while all is well. */
const char *health_trouble(const struct health *health, enum trouble trouble);
