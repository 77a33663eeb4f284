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

double input_limit_s(const struct request *request, double timeout_s)
{
    return limit_least(timeout_s, request->config->settings.timeout_s);
}

const struct solver *input_persona(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->profiles->len; i++) {
        const struct solver *solver = &((struct profile *)config->profiles->pdata[i])->base;
        size_t length = strlen(solver->name);
        if (g_ascii_strncasecmp(name, solver->name, length) == 0 &&
            !g_ascii_isalnum(name[length]) && !config_left_out(config, solver))
            return solver;
    }
    return NULL;
}
