/* Runs one job in vsel-train, a separate process with cores from the core scheduler. The process
 * reads the request as a frame, and then one byte each time its number of cores changes. Loop
 * thread only. */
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

/* The core request must have its group, its priority and the number of cores wanted. No event comes
 * from inside this call. */
struct trainer_process *trainer_start(struct server *server, const Vsel__Request *request,
                                      struct core_request core_request,
                                      const struct trainer_events *events, void *owner);

/* While `heard` is false, the trainer's replies are not read and it holds no core. */
void trainer_set_heard(struct trainer_process *trainer, bool heard);

double trainer_cpu_s(struct trainer_process *trainer);

/* Kills and frees it. */
void trainer_close(struct trainer_process *trainer);
