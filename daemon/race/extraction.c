#include "race/extraction.h"

#include "base/paths.h"
#include "base/text.h"
#include "c/writer.h"

#include <math.h>

enum { MAX_OUTPUT_BYTES = 16 * 1024 * 1024 };

struct extraction {
    struct claim claim; /* first, so that the claim leads back here */
    struct race_setup setup;
    struct c_task *task;
    void (*ended)(void *owner, int result, const struct error *);
    void *owner;
    uv_timer_t timer;
    struct process *process;
    struct c_writer writer;
    GString *output;
};

static void end(struct extraction *extraction, char *unread)
{
    struct c_task *task = extraction->task;
    struct error error;
    task->features_s += claim_served_s(&extraction->claim);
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
    const struct c_task *task = extraction->task;
    g_autofree char *program = path_helper("vsel-extract");
    g_autoptr(GPtrArray) command = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    g_ptr_array_add(command, program);
    g_ptr_array_add(command, (char *)(task->question.ilp32 ? "-m32" : "-m64"));
    g_ptr_array_add(command, (char *)task->question.entry);
    for (size_t unit = 0; unit < task->source.unit_ends->len; unit++)
        g_ptr_array_add(command, (char *)c_unit_name(unit));
    struct process_limits limits = {extraction->setup.memory_bytes, MAX_OUTPUT_BYTES, .stage = "",
                                    .user = race_setup_user(&extraction->setup)};
    return process_start(extraction->setup.processes, (char **)command->pdata, limits, &events,
                         extraction, &extraction->process, error);
}

static void on_grant(struct claim *claim)
{
    struct extraction *extraction = (struct extraction *)claim;
    struct error error;
    if (extraction->process) {
        process_set_suspended(extraction->process, !claim->granted);
    } else if (start_process(extraction, &error) == 0) {
        process_write(extraction->process);
    } else {
        end(extraction, g_strdup(error.message));
        return;
    }
    double left_s = fmax(extraction->setup.limit_s - claim_served_s(claim), 0);
    uv_timer_stop(&extraction->timer);
    if (claim->granted)
        uv_timer_start(&extraction->timer, on_timeout, (uint64_t)ceil(left_s * 1000), 0);
}

struct extraction *extraction_start(const struct race_setup *setup, struct c_task *task,
                                    void (*ended)(void *owner, int result, const struct error *),
                                    void *owner)
{
    struct extraction *extraction = g_new(struct extraction, 1);
    *extraction = (struct extraction){
        .claim = race_setup_claim(setup, on_grant),
        .setup = *setup,
        .task = task,
        .ended = ended,
        .owner = owner,
        .output = g_string_new(NULL),
    };
    c_writer_init(&extraction->writer, task, NULL, NULL);
    uv_timer_init(setup->budget->timer.loop, &extraction->timer);
    extraction->timer.data = extraction;
    budget_claim(setup->budget, &extraction->claim, 1);
    return extraction;
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void extraction_close(struct extraction *extraction)
{
    g_clear_pointer(&extraction->process, process_close);
    claim_release(&extraction->claim);
    text_free(extraction->output);
    uv_close((uv_handle_t *)&extraction->timer, on_closed);
}
