/* One job of vsel-train, a process of its own with cores from the budget. It reads the request as a
 * frame, and after that a byte for each change in how many cores it has. Loop thread only. */
#pragma once

#include "frame.h"
#include "server/server.h"

struct helper;

/* The owner may close the helper only from inside `ended`. */
struct helper_events {
    /* The owner takes the reply over. */
    void (*reply)(void *owner, Vsel__Reply *reply);
    void (*ended)(void *owner, Vsel__Done__Code code, const char *message);
};

/* `claim` has its group, its priority and the cores that it wants. No event comes from inside this
 * call. */
struct helper *helper_start(struct server *server, const Vsel__Request *request,
                            struct core_request core_request, const struct helper_events *events,
                            void *owner);

/* While it is not heard, its replies wait, and it holds no core. */
void helper_set_heard(struct helper *helper, bool heard);

double helper_cpu_s(struct helper *helper);

/* Kills and frees it. */
void helper_close(struct helper *helper);
