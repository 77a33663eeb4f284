#include "server/trainer_process.h"

#include "base/paths.h"
#include "online/recovery.h"

struct helper {
    struct core_request core_request; /* first, so that the claim leads back here */
    struct server *server;
    const struct helper_events *events;
    void *owner;
    struct process *process;
    GString *question, *incoming;
    unsigned cores; /* that it can use */
};

static void on_output(void *owner, const char *bytes, size_t length)
{
    struct helper *helper = owner;
    g_string_append_len(helper->incoming, bytes, (gssize)length);
    size_t at = 0;
    for (Vsel__Reply *reply;
         frame_take(helper->incoming, &at, &vsel__reply__descriptor, &reply) > 0;) {
        if (reply->body_case == VSEL__REPLY__BODY_DONE) {
            if (reply->done->code ==
                VSEL__DONE__CODE__FAILED) /* it reads what the daemon may not */
                recovery_check(helper->server);
            helper->events->ended(helper->owner, reply->done->code, reply->done->message);
            frame_free(reply);
            return;
        }
        helper->events->reply(helper->owner, reply);
    }
    g_string_erase(helper->incoming, 0, (gssize)at);
}

static void on_ended(void *owner, const struct process_end *end)
{
    struct helper *helper = owner;
    struct error error;
    error_describe(&error, "the trainer %s%s%.300s", end->detail, *end->diagnostics ? ": " : "",
                   end->diagnostics);
    helper->events->ended(helper->owner, VSEL__DONE__CODE__FAILED, error.message);
}

static void fill(void *owner, GString *out, size_t bytes)
{
    (void)bytes;
    GString *question = ((struct helper *)owner)->question;
    g_string_append_len(out, question->str, (gssize)question->len);
    g_string_truncate(question, 0);
}

static void on_grant(struct core_request *core_request)
{
    static const struct process_events events = {fill, on_output, on_ended};
    struct helper *helper = (struct helper *)core_request;
    g_string_append_c(helper->question, (char)MIN(core_request->granted, UINT8_MAX));
    if (helper->process) {
        process_write(helper->process);
        process_set_suspended(helper->process, !core_request->granted);
        return;
    }
    struct server *server = helper->server;
    g_autofree char *program = path_helper("vsel-train");
    g_autofree char *cores = g_strdup_printf("%u", server->config->settings.cores);
    char *const command[] = {program, server->options->state_dir, cores, NULL};
    struct process_limits limits = {server->processes.memory_bytes, UINT64_MAX,
                                    .yields = core_request->priority == PRIORITY_IDLE,
                                    .is_own = true, .user = core_request->requester.usage->user};
    struct error error;
    if (process_start(&server->processes, command, limits, &events, helper, &helper->process,
                      &error) < 0)
        helper->events->ended(helper->owner, VSEL__DONE__CODE__FAILED, error.message);
    else
        process_write(helper->process);
}

struct helper *helper_start(struct server *server, const Vsel__Request *request,
                            struct core_request core_request, const struct helper_events *events,
                            void *owner)
{
    struct helper *helper = g_new(struct helper, 1);
    *helper = (struct helper){
        {core_request.group, core_request.priority, on_grant, .requester = core_request.requester},
        server,
        events,
        owner,
        .question = g_string_new(NULL),
        .incoming = g_string_new(NULL),
        .cores = core_request.wanted};
    frame_append(helper->question, &request->base);
    core_scheduler_add(&server->scheduler, &helper->core_request, core_request.wanted);
    return helper;
}

void helper_set_heard(struct helper *helper, bool heard)
{
    core_request_want(&helper->core_request, heard ? helper->cores : 0);
    if (helper->process)
        process_set_heard(helper->process, heard);
}

double helper_cpu_s(struct helper *helper)
{
    return helper->process ? process_usage(helper->process).cpu_s : 0;
}

void helper_close(struct helper *helper)
{
    g_clear_pointer(&helper->process, process_close);
    core_request_release(&helper->core_request);
    g_string_free(helper->question, TRUE);
    g_string_free(helper->incoming, TRUE);
    g_free(helper);
}
