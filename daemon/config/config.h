/* The daemon's settings and its solvers. A config never changes once it is loaded and probed, so
 * any thread may read it. A request keeps the config that it started with across a reload. */
#pragma once

#include "config/solver.h"

#define MIB ((uint64_t)1024 * 1024)

enum { CONFIG_MAX_CORES = 4096, CONFIG_MAX_LOGIC = 64 /* bytes of a name, with its end */ };

enum fleet_cache_mode { FLEET_CACHE_OFF, FLEET_CACHE_READ, FLEET_CACHE_WRITE };

/* Each text may be NULL. */
struct fleet_settings {
    const char *url;
    const char *cache;
    bool offload, work;
    unsigned cores;
    const char *user, *password_file, *ca_file;
    struct texts publishers;
};

enum fleet_cache_mode fleet_cache_mode(const struct fleet_settings *fleet);
const char *fleet_cache_mode_name(enum fleet_cache_mode mode);

/* config/vseld.yaml explains each. */
struct settings {
    unsigned cores;
    unsigned memory_mib;
    unsigned run_memory_mib;
    double timeout_s;
    double horizon_s;
    double grace_s;
    double idle_exit_s, drain_s;
    unsigned max_input_mib;
    unsigned max_nesting;
    unsigned max_output_mib;
    unsigned max_queued;
    unsigned max_connections, max_held_mib;
    unsigned max_processes, max_scratch_mib;
    unsigned cache_mib;
    unsigned waiting_solvers;
    double audit_cpu, audit_busy_share;
    unsigned audit_spool_mib;
    unsigned max_log_mib;
    bool self_learning, vet_solvers, check_models;
    bool cross_check;
    bool builtin_solvers, builtin_selector;
    struct texts solvers_off, solvers_on;
    bool sandbox;
    struct texts sandbox_reads;
    const char *submit_group, *admin_group; /* or NULL */
    struct fleet_settings fleet;
};

/* Whether the daemon serves other users than its own. */
static inline bool settings_are_shared(const struct settings *settings)
{
    return settings->submit_group || settings->admin_group;
}

/* The memory that one run may use. `asked_mib` can only lower it, and 0 means the default. */
static inline uint64_t settings_run_memory_bytes(const struct settings *settings,
                                                 unsigned asked_mib)
{
    unsigned site_mib = settings->run_memory_mib ? settings->run_memory_mib : settings->memory_mib;
    return (asked_mib ? MIN(asked_mib, site_mib) : site_mib) * MIB;
}

struct config {
    struct settings settings;
    GPtrArray *solvers; /* of struct solver, installed or not */
    GPtrArray *memory;
    char **sandbox;   /* the supervisor's options; this and the next are set before probing */
    bool is_confined; /* the whole sandbox is in force */
};

struct config_source {
    const char *path; /* the settings; the profiles in solvers/ beside it are read too */
    bool optional;    /* a missing file means the defaults */
    const char *builtin_profiles;
    struct profile_context context;
    bool system; /* with the defaults of the system's daemon */
};

extern const struct field settings_fields[];

int config_load(const struct config_source *source, struct config **out, struct error *error);
struct config *config_ref(struct config *config);
void config_unref(struct config *config);

/* Also makes a tuned one. NULL if there is none of that name. */
const struct configuration *configuration_find(const struct config *config, const char *name);

/* Whether the settings let the solver run at all. */
bool config_allows(const struct config *config, const struct solver *solver);

/* Why the configuration is never run, or NULL if it is usable. */
const char *configuration_left_out(const struct config *config,
                                   const struct configuration *configuration);

/* Every configuration of every solver but the tuned ones, as const struct configuration *. */
GPtrArray *configurations_all(const struct config *config);

/* The configurations that are not left out. KIND_COUNT stands for every kind. */
GPtrArray *configurations_usable(const struct config *config, enum kind kind, bool with_grids);

/* Whether the setting solvers_off names it. */
bool configuration_is_off(const struct config *config, const struct configuration *configuration);
