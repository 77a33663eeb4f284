#include "solve/verify/c_extraction.h"

#include "base/clock.h"
#include "base/paths.h"
#include "base/text.h"
#include "c/writer.h"

#include <math.h>

enum { MAX_OUTPUT_BYTES = 16 * 1024 * 1024 };

struct extraction {
    struct core_request core_request; /* first, so that the core request leads back here */
    struct race_setup setup;
    struct c_task *task;
    void (*ended)(void *owner, int result, const struct error *);
    void *owner;
    uv_timer_t timer;
    struct process *process;
    struct c_writer writer;
    GString *output;
    struct tenant tenant;
    double lost_s;          /* of the core request's time, before the present process */
    double refused_since_s; /* when the first try to start it failed, or 0 */
};

#define EXTRACTION_OF(pointer)                                                                     \
    ((struct extraction *)((char *)(pointer)-offsetof(struct extraction, tenant)))

static const struct executor_ops *ops_of(const struct extraction *extraction)
{
    return extraction->setup.executor->ops;
}

static double used_s(const struct extraction *extraction)
{
    return core_request_served_s(&extraction->core_request) - extraction->lost_s;
}

static void end(struct extraction *extraction, char *unread)
{
    struct c_task *task = extraction->task;
    struct error error;
    task->features_s += used_s(extraction);
    task->unread = unread;
    int r = unread ? 0 : c_task_take_features(task, extraction->output->str, &error);
    extraction->ended(extraction->owner, r, &error);
}

static void fill(void *owner, GString *out, size_t bytes)
{
    c_writer_fill(&((struct extraction *)owner)->writer, out, bytes);
}

static void on_output(void *owner, const char *bytes, size_t length)
{
    g_string_append_len(((struct extraction *)owner)->output, bytes, (gssize)length);
}

static void on_ended(void *owner, const struct process_end *how)
{
    const char *said = ((struct extraction *)owner)->output->str;
    said = *said ? said : how->diagnostics;
    end(owner, how->exit_status == 0
                   ? NULL
                   : g_strdup_printf("the feature extractor %s%s%.*s", how->detail,
                                     *said ? ": " : "", (int)MIN(strcspn(said, "\n"), 300), said));
}

static void on_timeout(uv_timer_t *timer)
{
    struct extraction *extraction = timer->data;
    end(extraction,
        g_strdup_printf("the feature extractor took more than %.3g s", extraction->setup.limit_s));
}

static int start_process(struct extraction *extraction, struct error *error)
{
    static const struct process_events events = {fill, on_output, on_ended};
    static const char *const triples[2][2] = {{"x86_64-linux-gnu", "i386-linux-gnu"},
                                              {"aarch64-linux-gnu", "armv7-linux-gnueabihf"}};
    const struct c_task *task = extraction->task;
    g_autofree char *program = path_helper("vsel-extract");
    g_autoptr(GPtrArray) command = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    g_ptr_array_add(command, program);
    g_ptr_array_add(command, (char *)triples[task->question.arm][task->question.ilp32]);
    g_ptr_array_add(command, (char *)task->question.entry);
    for (size_t unit = 0; unit < task->source.unit_ends->len; unit++)
        g_ptr_array_add(command, (char *)c_unit_name(unit));
    struct process_limits limits = {extraction->setup.memory_bytes, MAX_OUTPUT_BYTES, .stage = "",
                                    .request = extraction->setup.requester.request,
                                    .user = race_setup_user(&extraction->setup)};
    return ops_of(extraction)
        ->start(extraction->setup.executor, (char **)command->pdata, limits, &events, extraction,
                &extraction->process, error);
}

static void on_grant(struct core_request *core_request);

static void on_retry(uv_timer_t *timer)
{
    struct extraction *extraction = timer->data;
    struct executor *executor = extraction->setup.executor;
    if (extraction->refused_since_s > 0 &&
        !executor->ops->is_worth_waiting(executor, extraction->refused_since_s)) {
        extraction->ended(extraction->owner, -EBUSY, &executor->refusal);
        return;
    }
    core_request_set_blocked(&extraction->core_request, false);
    on_grant(&extraction->core_request);
}

static void on_resumed(struct tenant *tenant)
{
    EXTRACTION_OF(tenant)->refused_since_s = 0;
    uv_timer_start(&EXTRACTION_OF(tenant)->timer, on_retry, 0, 0);
}

/* Without its features, the task's verdict would depend on the load. So it starts again. */
static void on_lost(struct tenant *tenant, void *owner, enum loss loss)
{
    struct extraction *extraction = owner;
    g_clear_pointer(&extraction->process, ops_of(extraction)->close);
    g_string_truncate(extraction->output, 0);
    core_request_set_blocked(&extraction->core_request, true);
    uv_timer_stop(&extraction->timer);
    if (loss == LOSS_EVICTED) {
        tenant_wait(tenant, extraction->setup.executor->memory_bytes);
        return;
    }
    if (extraction->refused_since_s <= 0)
        extraction->refused_since_s = clock_now_s();
    ops_of(extraction)->make_room(extraction->setup.executor, tenant);
    uv_timer_start(&extraction->timer, on_retry, PROCESS_RETRY_MS, 0);
}

static void on_grant(struct core_request *core_request)
{
    struct extraction *extraction = (struct extraction *)core_request;
    if (extraction->process) {
        ops_of(extraction)->set_suspended(extraction->process, !core_request->granted);
    } else if (core_request->blocked || !core_request->granted) {
        return;
    } else if (start_process(extraction, &(struct error){""}) == 0) {
        extraction->lost_s = core_request_served_s(core_request);
        c_writer_init(&extraction->writer, extraction->task, NULL, NULL);
        ops_of(extraction)->set_tenant(extraction->process, &extraction->tenant, 0);
        ops_of(extraction)->write(extraction->process);
    } else {
        on_lost(&extraction->tenant, extraction, LOSS_UNSTARTED);
        return;
    }
    double left_s = fmax(extraction->setup.limit_s - used_s(extraction), 0);
    uv_timer_stop(&extraction->timer);
    if (core_request->granted)
        uv_timer_start(&extraction->timer, on_timeout, (uint64_t)ceil(left_s * 1000), 0);
}

struct extraction *extraction_start(const struct race_setup *setup, struct c_task *task,
                                    void (*ended)(void *owner, int result, const struct error *),
                                    void *owner)
{
    static const struct tenant_events tenant_events = {on_lost, on_resumed};
    struct extraction *extraction = g_new(struct extraction, 1);
    *extraction = (struct extraction){
        .core_request = race_setup_core_request(setup, on_grant),
        .setup = *setup,
        .task = task,
        .ended = ended,
        .owner = owner,
        .output = g_string_new(NULL),
        .tenant = {&setup->executor->tenancy, &tenant_events, .user = race_setup_user(setup)},
    };
    tenant_enter(&extraction->tenant);
    uv_timer_init(setup->scheduler->timer.loop, &extraction->timer);
    extraction->timer.data = extraction;
    core_scheduler_add(setup->scheduler, &extraction->core_request, 1);
    return extraction;
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void extraction_close(struct extraction *extraction)
{
    g_clear_pointer(&extraction->process, ops_of(extraction)->close);
    core_request_release(&extraction->core_request);
    tenant_leave(&extraction->tenant);
    text_free(extraction->output);
    uv_close((uv_handle_t *)&extraction->timer, on_closed);
}
