#include "server/input.h"

#include "base/clock.h"

enum { MAX_DATASET_NAME = 200 };

#define MAX_TIMEOUT_S 1e9

bool input_check_timeout(struct request *request, double timeout_s)
{
    bool good = timeout_s == 0 || (timeout_s >= 0.001 && timeout_s <= MAX_TIMEOUT_S);
    if (!good)
        request_refuse(request, "a time limit must be from 0.001 to %g seconds", MAX_TIMEOUT_S);
    return good;
}

bool input_check_dataset(struct request *request, const char *name)
{
    bool good = *name && strlen(name) <= MAX_DATASET_NAME && g_utf8_validate(name, -1, NULL);
    if (!good)
        request_refuse(request, "a data set needs a name of 1 to %d bytes of UTF-8",
                       MAX_DATASET_NAME);
    return good;
}

uint64_t input_memory_bytes(const struct config *config, unsigned memory_mib)
{
    const struct settings *settings = &config->settings;
    unsigned site_mib = settings->run_memory_mib ? settings->run_memory_mib : settings->memory_mib;
    return (memory_mib ? MIN(memory_mib, site_mib) : site_mib) * MIB;
}

struct race_setup input_own_setup(struct server *server, struct core_request_group *group,
                                  enum priority priority)
{
    return (struct race_setup){
        .scheduler = &server->scheduler,
        .processes = &server->processes,
        .workers = &server->workers,
        .group = group,
        .cores = server->config->settings.cores,
        .memory_bytes = input_memory_bytes(server->config, 0),
        .priority = priority,
        .exhaustive = true,
    };
}

struct race_setup input_race_setup(struct request *request, unsigned cores, unsigned memory_mib)
{
    struct server *server = request->server;
    const struct settings *settings = &request->config->settings;
    return (struct race_setup){
        .scheduler = &server->scheduler,
        .processes = &server->processes,
        .warm_pool = &server->warm_pool,
        .workers = &server->workers,
        .group = &request->connection->group,
        .requester = request_requester(request),
        .cores = cores ? MIN(cores, settings->cores) : settings->cores,
        .memory_bytes = input_memory_bytes(request->config, memory_mib),
        .quarantines = server->quarantines,
    };
}

bool input_explores(const struct request *request)
{
    return server_may_learn(request->server) && !request->server->selftest &&
           !request->portfolio.named;
}

double input_limit_s(const struct request *request, double timeout_s)
{
    return limit_least(timeout_s, request->config->settings.timeout_s);
}

const struct solver *input_emulated_solver(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->solvers->len; i++) {
        const struct solver *solver = config->solvers->pdata[i];
        size_t length = strlen(solver->base.name);
        if (solver->kind == KIND_SMT && g_ascii_strncasecmp(name, solver->base.name, length) == 0 &&
            !g_ascii_isalnum(name[length]))
            return solver;
    }
    return NULL;
}
