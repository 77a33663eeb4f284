#include "server/trainer_process.h"

#include "base/paths.h"

struct trainer_process {
    struct core_request core_request; /* first, so that the core request leads back here */
    struct server *server;
    const struct trainer_events *events;
    void *owner;
    struct process *process;
    GString *question, *incoming;
    unsigned cores; /* that it can use */
};

static void on_output(void *owner, const char *bytes, size_t length)
{
    struct trainer_process *trainer = owner;
    g_string_append_len(trainer->incoming, bytes, (gssize)length);
    size_t at = 0;
    for (Vsel__Reply *reply;
         frame_take(trainer->incoming, &at, &vsel__reply__descriptor, &reply) > 0;) {
        if (reply->body_case == VSEL__REPLY__BODY_DONE) {
            if (reply->done->code ==
                VSEL__DONE__CODE__FAILED) /* it reads what the daemon may not */
                recovery_check(&trainer->server->online.recovery);
            trainer->events->ended(trainer->owner, reply->done->code, reply->done->message);
            frame_free(reply);
            return;
        }
        trainer->events->reply(trainer->owner, reply);
    }
    g_string_erase(trainer->incoming, 0, (gssize)at);
}

static void on_ended(void *owner, const struct process_end *end)
{
    struct trainer_process *trainer = owner;
    struct error error;
    error_describe(&error, "the trainer %s%s%.300s", end->detail, *end->diagnostics ? ": " : "",
                   end->diagnostics);
    trainer->events->ended(trainer->owner, VSEL__DONE__CODE__FAILED, error.message);
}

static void fill(void *owner, GString *out, size_t bytes)
{
    (void)bytes;
    GString *question = ((struct trainer_process *)owner)->question;
    g_string_append_len(out, question->str, (gssize)question->len);
    g_string_truncate(question, 0);
}

static void on_grant(struct core_request *core_request)
{
    static const struct process_events events = {fill, on_output, on_ended};
    struct trainer_process *trainer = (struct trainer_process *)core_request;
    g_string_append_c(trainer->question, (char)MIN(core_request->granted, UINT8_MAX));
    if (trainer->process) {
        process_write(trainer->process);
        process_set_suspended(trainer->process, !core_request->granted);
        return;
    }
    struct server *server = trainer->server;
    g_autofree char *program = path_helper("vsel-train");
    g_autofree char *cores = g_strdup_printf("%u", server->setup.config->settings.cores);
    char *const command[] = {program, server->options->state_dir, cores, NULL};
    struct process_limits limits = {server->processes.executor.memory_bytes,
                                    UINT64_MAX,
                                    .yields = core_request->priority == PRIORITY_IDLE,
                                    .is_own = true,
                                    .request = core_request->requester.request,
                                    .user = core_request->requester.usage->user};
    struct error error;
    if (process_start(&server->processes.executor, command, limits, &events, trainer,
                      &trainer->process, &error) < 0)
        trainer->events->ended(trainer->owner, VSEL__DONE__CODE__FAILED, error.message);
    else
        process_write(trainer->process);
}

struct trainer_process *trainer_start(struct server *server, const Vsel__Request *request,
                                      struct core_request core_request,
                                      const struct trainer_events *events, void *owner)
{
    struct trainer_process *trainer = g_new(struct trainer_process, 1);
    *trainer = (struct trainer_process){
        {core_request.group, core_request.priority, on_grant, .requester = core_request.requester},
        server,
        events,
        owner,
        .question = g_string_new(NULL),
        .incoming = g_string_new(NULL),
        .cores = core_request.wanted};
    frame_append(trainer->question, &request->base);
    core_scheduler_add(&server->scheduler, &trainer->core_request, core_request.wanted);
    return trainer;
}

void trainer_set_heard(struct trainer_process *trainer, bool heard)
{
    core_request_want(&trainer->core_request, heard ? trainer->cores : 0);
    if (trainer->process)
        process_set_heard(trainer->process, heard);
}

double trainer_cpu_s(struct trainer_process *trainer)
{
    return trainer->process ? process_usage(trainer->process).cpu_s : 0;
}

void trainer_close(struct trainer_process *trainer)
{
    g_clear_pointer(&trainer->process, process_close);
    core_request_release(&trainer->core_request);
    g_string_free(trainer->question, TRUE);
    g_string_free(trainer->incoming, TRUE);
    g_free(trainer);
}
