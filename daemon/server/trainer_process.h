/* One job of vsel-train, a process of its own with cores from the budget. It reads the request as a
 * frame, and after that a byte for each change in how many cores it has. Loop thread only. */
#pragma once

#include "frame.h"
#include "server/server.h"

struct trainer_process;

/* The owner may close the trainer only from inside `ended`. */
struct trainer_events {
    /* The owner takes the reply over. */
    void (*reply)(void *owner, Vsel__Reply *reply);
    void (*ended)(void *owner, Vsel__Done__Code code, const char *message);
};

/* `claim` has its group, its priority and the cores that it wants. No event comes from inside this
 * call. */
struct trainer_process *trainer_start(struct server *server, const Vsel__Request *request,
                                      struct core_request core_request,
                                      const struct trainer_events *events, void *owner);

/* While it is not heard, its replies wait, and it holds no core. */
void trainer_set_heard(struct trainer_process *trainer, bool heard);

double trainer_cpu_s(struct trainer_process *trainer);

/* Kills and frees it. */
void trainer_close(struct trainer_process *trainer);
