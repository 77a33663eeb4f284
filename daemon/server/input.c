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

struct race_setup input_race_setup(struct request *request, unsigned cores, unsigned memory_mib)
{
    struct server *server = request->server;
    const struct settings *settings = &request->config->settings;
    return (struct race_setup){
        .scheduler = &server->scheduler,
        .executor = &server->processes.executor,
        .warm_pool = &server->warm_pool,
        .borrowing = fleet_borrowing(&server->fleet),
        .group = &request->connection->group,
        .requester = request_requester(request),
        .cores = cores ? MIN(cores, settings->cores) : settings->cores,
        .width = MIN(cores ? cores : G_MAXUINT, settings->cores + RACE_MOST_BORROWED),
        .memory_bytes = settings_run_memory_bytes(settings, memory_mib),
        .quarantines = server->online.conflicts.quarantines,
    };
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

bool input_choose_portfolio(struct request *request, struct portfolio_wish wish)
{
    request->portfolio = portfolio_make(request->config, request->kind, request->selector, wish);
    if (request->portfolio.configurations->len || !*wish.pattern)
        return true;
    request_refuse(request, "there is no solver %.100s for %s; `vselctl solvers` lists them",
                   wish.pattern, request->kind == KIND_C ? "C" : "SMT");
    return false;
}
