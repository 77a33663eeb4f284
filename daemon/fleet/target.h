/* Which broker a daemon joins, and as whom. This is where unsafe fleet settings are refused. A
 * target does not change once it is read, so any thread may use it. */
#pragma once

#include "config/config.h"

struct target {
    char *url, *host;
    bool uses_tls;
    char *user, *password, *ca_file; /* each may be NULL */
    bool writes_cache;
};

/* Blocks on the disk. `*out` is NULL if the settings use no fleet. `sandbox_gap` is as in
 * exec/sandbox.h. */
int target_read(const struct settings *settings, const char *sandbox_gap, struct target **out,
                struct error *error);

struct target *target_ref(struct target *target);
void target_unref(struct target *target);

/* Either may be NULL. */
bool target_equals(const struct target *one, const struct target *other);
