#include "client/lib/vsel.h"

#include "client/lib/caller.h"

#include <errno.h>

struct vsel {
    struct channel channel;
    struct error error;

    /* Of the latest request: */
    uint32_t id;
    bool unfinished;
    struct caller caller;
    vsel_check_callback on_check;
    void *data;
    GString *replies;
};

int vsel_open(const char *socket, struct vsel **vsel)
{
    *vsel = g_new0(struct vsel, 1);
    (*vsel)->replies = g_string_new(NULL);
    return channel_open(&(*vsel)->channel, socket, true, &(*vsel)->error);
}

static int begin(struct vsel *vsel, const struct vsel_options *options, bool stream,
                 vsel_check_callback on_check, void *data)
{
    if (vsel->unfinished)
        return error_set(&vsel->error, -EINVAL, "the session must be ended first");
    static const struct vsel_options defaults;
    options = options ? options : &defaults;
    caller_done(&vsel->caller);
    vsel->caller = (struct caller){.solve = VSEL__SOLVE__INIT};
    Vsel__Solve *solve = &vsel->caller.solve;
    solve->timeout_s = options->timeout_s;
    solve->check_timeout_s = options->check_timeout_s;
    solve->cores = options->cores;
    solve->solver = (char *)options->solver;
    solve->name = (char *)options->name;
    solve->label = (char *)options->label;
    solve->cross_check = options->cross_check;
    solve->no_cache = options->no_cache;
    solve->stream = stream;
    int r = caller_prepare(&vsel->caller, &vsel->error);
    if (r < 0)
        return r;

    if (!vsel->id)
        caller_queue_winners(&vsel->caller, &vsel->channel);
    channel_queue(&vsel->channel, ++vsel->id, FRAME_REQUEST(SOLVE, solve, solve));
    vsel->unfinished = true;
    vsel->on_check = on_check;
    vsel->data = data;
    return 0;
}

static int take_done(struct vsel *vsel, const Vsel__Done *done)
{
    vsel->unfinished = false;
    if (done->code == VSEL__DONE__CODE__OK)
        return 0;
    int code = frame_blames_client(done)              ? -EINVAL
               : done->code == VSEL__DONE__CODE__BUSY ? -EBUSY
                                                      : -EIO;
    return error_set(&vsel->error, code, "%s", done->message);
}

static int take_check(struct vsel *vsel, const Vsel__Check *check)
{
    g_autofree char *reproducer = NULL;
    int r = caller_note(&vsel->caller, &vsel->channel, check, NULL, &reproducer, &vsel->error);
    if (vsel->on_check)
        vsel->on_check(&(struct vsel_check){check->verdict, check->solver, check->reason,
                                            vsel->channel.transcript->str,
                                            reproducer ? reproducer : "", check->wall_s,
                                            check->cached},
                       vsel->data);
    return r < 0 ? -EIO : 0;
}

/* Sends input, and handles replies until the daemon has answered all of it. */
static int exchange(struct vsel *vsel, const char *input, size_t length, enum chunk_end end)
{
    g_string_truncate(vsel->replies, 0);
    int r = channel_send_input(&vsel->channel, vsel->id, input, length, end, &vsel->error);
    while (r == 0) {
        g_autoptr(Vsel__Reply) reply = NULL;
        r = channel_receive(&vsel->channel, &reply, &vsel->error);
        if (r < 0 || reply->body_case == VSEL__REPLY__BODY_ACK)
            break;
        if (reply->body_case == VSEL__REPLY__BODY_DONE)
            return take_done(vsel, reply->done);
        if (reply->body_case == VSEL__REPLY__BODY_CHECK)
            r = take_check(vsel, reply->check);
        else if (reply->body_case == VSEL__REPLY__BODY_TEXT)
            g_string_append_len(vsel->replies, (char *)reply->text.data, (gssize)reply->text.len);
    }
    return r;
}

int vsel_solve(struct vsel *vsel, const char *script, size_t length,
               const struct vsel_options *options, vsel_check_callback on_check, void *data)
{
    int r = begin(vsel, options, false, on_check, data);
    return r < 0 ? r : exchange(vsel, script, length, CHUNK_LAST);
}

int vsel_session_begin(struct vsel *vsel, const struct vsel_options *options,
                       vsel_check_callback on_check, void *data)
{
    int r = begin(vsel, options, true, on_check, data);
    return r < 0 ? r : exchange(vsel, "", 0, CHUNK_ACK);
}

int vsel_session_say(struct vsel *vsel, const char *commands, const char **replies)
{
    int r = vsel->unfinished ? exchange(vsel, commands, strlen(commands), CHUNK_ACK)
                             : error_set(&vsel->error, -EINVAL, "there is no session");
    *replies = r < 0 ? "" : vsel->replies->str;
    return r;
}

int vsel_session_end(struct vsel *vsel)
{
    return vsel->unfinished ? exchange(vsel, "", 0, CHUNK_LAST) : 0;
}

const char *vsel_error(const struct vsel *vsel)
{
    return vsel->error.message;
}

void vsel_close(struct vsel *vsel)
{
    if (!vsel)
        return;
    channel_close(&vsel->channel);
    caller_done(&vsel->caller);
    g_string_free(vsel->replies, TRUE);
    g_free(vsel);
}
