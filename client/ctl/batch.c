#include "client/ctl/batch.h"

#include "client/ctl/meter.h"
#include "client/ctl/print.h"

#include <errno.h>

struct item {
    GString *out; /* not printed yet */
    size_t bytes; /* of its input */
    bool finished;
};

struct batch_state {
    struct batch *batch;
    struct item *items;
    size_t sent, finished, printed;
    uint64_t held_bytes; /* of the inputs whose requests are unfinished */
    GString *input;
};

static void finish(struct batch_state *state, size_t index, int status, const char *why)
{
    struct batch *batch = state->batch;
    if (*why)
        cli_fail(batch->cli, status, "%s", why);
    if (status && batch->show_failure)
        batch->show_failure(batch, index, why, state->items[index].out);
    state->items[index].finished = true;
    state->finished++;
    state->held_bytes -= state->items[index].bytes;
}

static int send_next(struct batch_state *state, struct error *error)
{
    struct batch *batch = state->batch;
    struct channel *channel = &batch->cli->channel;
    size_t index = state->sent++;
    state->items[index].out = g_string_new(NULL);
    g_string_truncate(state->input, 0);
    const char *path = batch->paths->pdata[index];
    const char *property = batch->property_of ? batch->property_of(batch, index) : NULL;
    bool is_task = batch->property_of ? property != NULL : paths_is_task(batch->cli, path);
    program_done(&batch->program);
    if ((is_task ? program_load(batch->cli, path, property, &batch->program, state->input, error)
                 : channel_read_input(channel, path, state->input, error)) < 0) {
        finish(state, index, EXIT_BAD_INPUT, error->message);
        return 0;
    }
    state->held_bytes += state->items[index].bytes = state->input->len;
    Vsel__Request *request = batch->ask(batch, index);
    request->task = is_task ? &batch->program.task : NULL;
    channel_queue(channel, (uint32_t)index + 1, request);
    return channel_send_input(channel, (uint32_t)index + 1, state->input->str, state->input->len,
                              CHUNK_LAST, error);
}

static int receive_next(struct batch_state *state, struct error *error)
{
    struct batch *batch = state->batch;
    g_autoptr(Vsel__Reply) reply = NULL;
    int r = channel_receive(&batch->cli->channel, &reply, error);
    if (r < 0)
        return r;
    size_t index = reply->id - 1;
    bool done = reply->body_case == VSEL__REPLY__BODY_DONE;
    if (index >= state->sent || state->items[index].finished)
        return error_set(error, -EPROTO, "the daemon ended the conversation: %s",
                         done ? reply->done->message : "it replied to a request that was not made");

    const char *path = batch->paths->pdata[index];
    if (done) {
        const char *message = reply->done->message;
        g_autofree char *why = *message ? g_strconcat(path, ": ", message, NULL) : g_strdup("");
        finish(state, index, cli_status_of(reply->done), why);
    } else if (batch->show) {
        batch->show(batch, path, reply, state->items[index].out);
    }
    return 0;
}

static void print_ready(struct batch_state *state, bool everything)
{
    for (; state->printed < state->sent; state->printed++) {
        struct item *item = &state->items[state->printed];
        print_flush(item->out);
        if (!item->finished && !everything)
            break;
        g_string_free(item->out, TRUE);
    }
}

bool batch_run(struct batch *batch)
{
    size_t count = batch->paths->len;
    if (!count || !cli_connect(batch->cli))
        return !count;
    /* Keep enough requests in flight that the next input has been read and planned when a core
     * comes free. */
    const Vsel__Welcome *daemon = batch->cli->channel.welcome->welcome;
    size_t window = MIN(2 * daemon->cores + 2 + daemon->fleet_cores, MAX(daemon->max_queued, 1));

    g_autofree struct item *items = g_new0(struct item, count);
    g_autoptr(GString) input = g_string_new(NULL);
    struct batch_state state = {batch, items, .input = input};
    struct error error;
    int r = 0;
    while (r == 0 && state.finished < count) {
        bool room = state.sent < count && state.sent - state.finished < window &&
                    state.held_bytes <= daemon->max_input_bytes;
        r = room ? send_next(&state, &error) : receive_next(&state, &error);
        print_ready(&state, r < 0);
        meter_show(batch->doing, state.finished, count);
    }
    program_done(&batch->program);
    meter_hide();
    if (r < 0)
        cli_fail(batch->cli, EXIT_DAEMON, "%s", error.message);
    return r == 0;
}
