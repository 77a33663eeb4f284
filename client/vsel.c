#include "vsel.h"

#include "channel.h"

#include <errno.h>

struct vsel {
    struct channel channel;
    uint32_t last_id;
    struct error error;
};

int vsel_open(const char *socket, struct vsel **vsel)
{
    *vsel = g_new0(struct vsel, 1);
    return channel_open(&(*vsel)->channel, socket, true, &(*vsel)->error);
}

static int result_of(struct vsel *vsel, const Vsel__Done *done)
{
    if (done->code == VSEL__DONE__CODE__OK)
        return 0;
    int code = done->code == VSEL__DONE__CODE__BAD_REQUEST ? -EINVAL
               : done->code == VSEL__DONE__CODE__BUSY      ? -EBUSY
                                                           : -EIO;
    return error_set(&vsel->error, code, "%s", done->message);
}

int vsel_solve(struct vsel *vsel, const char *script, size_t length,
               const struct vsel_options *options,
               void (*on_check)(const struct vsel_check *check, void *data), void *data)
{
    Vsel__Solve solve = VSEL__SOLVE__INIT;
    if (options) {
        solve.timeout_s = options->timeout_s;
        solve.cores = options->cores;
        solve.solver = (char *)options->solver;
        solve.name = (char *)options->name;
    }
    int r = channel_send_input(&vsel->channel, ++vsel->last_id, FRAME_REQUEST(SOLVE, solve, &solve),
                               script, length, &vsel->error);
    while (r == 0) {
        g_autoptr(Vsel__Reply) reply = NULL;
        r = channel_receive(&vsel->channel, &reply, &vsel->error);
        if (r == 0 && reply->body_case == VSEL__REPLY__BODY_DONE)
            return result_of(vsel, reply->done);
        if (r == 0 && reply->body_case == VSEL__REPLY__BODY_CHECK) {
            const Vsel__Check *check = reply->check;
            on_check(&(struct vsel_check){check->verdict, check->solver, check->reason,
                                          vsel->channel.transcript->str, check->wall_s},
                     data);
        }
    }
    return r;
}

const char *vsel_error(const struct vsel *vsel)
{
    return vsel->error.message;
}

void vsel_close(struct vsel *vsel)
{
    if (vsel)
        channel_close(&vsel->channel);
    g_free(vsel);
}
