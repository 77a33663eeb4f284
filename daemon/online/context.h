/* What the background work of online/ borrows from the daemon. Loop thread only. */
#pragma once

#include "fleet/fleet.h"
#include "online/problems.h"
#include "solve/pipeline.h"
#include "store/store.h"

struct online_context {
    const char *state_dir;
    struct config *config; /* the one in force */
    struct core_scheduler *scheduler;
    struct executor *executor;
    struct workers *workers;
    struct store *store;
    struct cache *cache;
    struct fleet *fleet;
    struct problems *problems;
};

/* For running the configurations again, each to its end, for the daemon's own sake. */
static inline struct solve_setup online_rerun_setup(const struct online_context *context,
                                                    GPtrArray *configurations,
                                                    struct core_request_group *group,
                                                    enum priority priority)
{
    const struct settings *settings = &context->config->settings;
    return (struct solve_setup){.race = {.scheduler = context->scheduler,
                                         .executor = context->executor,
                                         .group = group,
                                         .priority = priority,
                                         .plan_kind = PLAN_EXHAUSTIVE,
                                         .cores = settings->cores,
                                         .memory_bytes = settings_run_memory_bytes(settings, 0)},
                                .workers = context->workers,
                                .config = context->config,
                                .portfolio.configurations = configurations};
}
