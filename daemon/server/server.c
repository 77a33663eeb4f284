#include "server/server.h"

#include "base/log.h"
#include "exec/descriptors.h"

bool server_has_seat(const struct server *server)
{
    return descriptors_suffice(server->connections.length, server->seats + 1, DESCRIPTORS_SPARE);
}

char *server_refuse_for_descriptors(struct server *server)
{
    char *why = g_strdup_printf("busy: " DESCRIPTORS_FULL, (uintmax_t)descriptors_limit());
    log_now_and_then(&server->quiet_until_s, why);
    return why;
}

struct load server_load(const struct server *server)
{
    struct load load = {0};
    for (GList *link = server->scheduler.core_requests.head; link; link = link->next) {
        const struct core_request *core_request = link->data;
        if (core_request->priority == PRIORITY_IDLE) {
            load.background_cores += core_request->granted;
            continue;
        }
        load.busy_cores += core_request->granted;
        if (core_request->priority == PRIORITY_GUEST)
            continue;
        load.running += core_request_is_served(core_request);
        load.waiting += !core_request_is_served(core_request) && core_request->wanted;
    }
    return load;
}
